import { z } from "zod";
import { LIMITS } from "../../controls/table.js";
import type { Alternative, Caption } from "../../models/caption.js";
import { type JsonSchema, PARAMETERS } from "./parameters.js";

// The shapes of the server's answers. The compiler holds them to what the routes send.

const count = z.int().min(0);

const alternative = z.object({
  text: z.string(),
  words: count,
  confidence: z.number().min(0).max(1),
  forced: z.boolean().describe("Whether the decoder overrode the model to keep a control."),
} satisfies Record<keyof Alternative, z.ZodType>);

const queue = z.object({ running: count, waiting: count, limit: count });
const error = z.object({ code: z.string(), message: z.string() });

export const ANSWERS = {
  Caption: z.object({
    ...alternative.shape,
    lang: z.string(),
    skeleton: z
      .array(z.string())
      .describe("The plan that the caption came from, or else its nouns' and verbs' lemmas."),
    model: z.string(),
    review: z.boolean().optional().describe("Whether confidence is below minConfidence, where that was given."),
    alternatives: z.array(alternative).optional().describe("Sampled captions, where count, topP or seed was given."),
  } satisfies Record<keyof Caption, z.ZodType>),
  Health: z.object({
    status: z.literal("ok"),
    version: z.string(),
    model: z.string(),
    queue,
  }),
  Unhealthy: z.object({ error, queue: queue.optional() }),
  Models: z.object({
    default: z.string(),
    models: z.array(
      z.object({
        name: z.string(),
        languages: z.array(z.string()).readonly(),
        styles: z.array(z.string()).readonly().describe("The styles that it writes, its default first."),
        reads: z.array(z.string()).readonly().describe("Which of subject and context it was trained with."),
        refuses: z.array(z.string()).readonly().describe("The controls that it cannot keep."),
        mostWords: count,
        routed: z.boolean().describe("Whether it can be picked for a request that names no model."),
        notice: z.string().optional().describe("A limit on its use, to show to whoever picks it."),
        aliasOf: z.string().optional().describe("The shipped model that this is another name for."),
      }),
    ),
    limits: z.object({ bodyBytes: count, ...Object.fromEntries(Object.keys(LIMITS).map((name) => [name, count])) }),
  }),
  Error: z.object({ error }),
};

export type Answer<Name extends keyof typeof ANSWERS> = z.infer<(typeof ANSWERS)[Name]>;

export interface Described {
  readonly version: string;
  readonly models: readonly string[];
  readonly bodyBytes: number;
  readonly needsToken: boolean;
}

const EVENTS = [
  "Each event's data is JSON. token {text}: a final piece; together they are exactly the caption.",
  "draft {text}: the whole likeliest text so far, which may be revised.",
  "The last event is caption (a Caption) or error (an Error).",
].join(" ");

const UNHEALTHY = "It is starting or stopping, or its model's process is frozen or being replaced.";

const IMAGE = {
  type: "string",
  format: "binary",
  description: "JPEG, PNG, WebP, AVIF, HEIC, JPEG XL, GIF, TIFF, BMP or SVG.",
};

function json(description: string, name: keyof typeof ANSWERS): { description: string; content: object } {
  return { description, content: { "application/json": { schema: { $ref: `#/components/schemas/${name}` } } } };
}

function refused(description: string): object {
  return json(description, "Error");
}

function postponed(description: string): object {
  const headers = { "Retry-After": { description: "Seconds to wait.", schema: { type: "integer" } } };
  return { ...refused(description), headers };
}

function captionOperation({ models, bodyBytes }: Described, guarded: object): object {
  const fields: Record<string, JsonSchema> = Object.fromEntries(PARAMETERS);
  fields.model = { ...fields.model, enum: [...models] };
  const caption = json("The caption.", "Caption");
  return {
    operationId: "caption",
    summary: "Caption an image",
    parameters: Object.entries(fields).map(([name, { description, ...schema }]) => {
      return { name, in: "query", description, schema };
    }),
    requestBody: {
      required: true,
      description: `The image itself, or a form that may also hold the parameters. At most ${bodyBytes} bytes.`,
      content: {
        "application/octet-stream": { schema: IMAGE },
        "multipart/form-data": {
          schema: { type: "object", required: ["image"], properties: { image: IMAGE, ...fields } },
        },
      },
    },
    responses: {
      200: {
        ...caption,
        content: { ...caption.content, "text/event-stream": { schema: { type: "string", description: EVENTS } } },
        headers: {
          "Cutline-Encoding": {
            description: "Whether the vision tower was skipped. A stream does not have this header.",
            schema: { type: "string", enum: ["cached", "computed"] },
          },
        },
      },
      400: refused("The controls, the model's name or the form are wrong, or the image is empty or broken."),
      ...guarded,
      408: refused("The upload was too slow."),
      413: refused("The body has too many bytes, or the image too many pixels."),
      415: refused("The body is no image in a format that cutline reads."),
      422: refused("An endpoint's model refused, or wrote no caption that keeps the controls."),
      429: postponed("The queue is full."),
      503: postponed("The server is stopping, or the model cannot be loaded or was lost."),
    },
  };
}

/** The OpenAPI 3.1 document of one server. */
export function openApi(server: Described): object {
  const foreign = { 403: refused("Host or Origin is not this server's.") };
  const guarded = server.needsToken ? { 401: refused("The token is missing or wrong."), ...foreign } : foreign;
  const schemas = Object.entries(ANSWERS).map(([name, shape]) => {
    // As input, an object may have more fields, and a later release may add some.
    const { $schema: _, ...schema } = z.toJSONSchema(shape, { io: "input" });
    return [name, schema];
  });
  return {
    openapi: "3.1.0",
    info: { title: "cutline", version: server.version, description: "Image captions that obey their controls." },
    security: server.needsToken ? [{ token: [] }] : [],
    paths: {
      "/health": {
        get: {
          operationId: "health",
          summary: "Say whether the server takes work, and how busy it is",
          security: [],
          responses: {
            200: json("It does.", "Health"),
            ...foreign,
            503: { ...postponed(UNHEALTHY), ...json(UNHEALTHY, "Unhealthy") },
          },
        },
      },
      "/v1/models": {
        get: {
          operationId: "models",
          summary: "List the models that a request can name, and the limits",
          responses: { 200: json("The models and limits.", "Models"), ...guarded },
        },
      },
      "/v1/captions": { post: captionOperation(server, guarded) },
    },
    components: {
      schemas: Object.fromEntries(schemas),
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}

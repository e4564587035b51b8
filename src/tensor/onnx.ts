import proto from "onnx-proto";
import { type Attribute, bytesOf, type DType, dependencies, type Tensor } from "./tensor.js";

const { ModelProto, AttributeProto, TensorProto } = proto.onnx;
const { AttributeType } = AttributeProto;
const ELEMENT_TYPES: Record<DType, number> = { float32: 1, uint8: 2, int8: 3, int32: 6, int64: 7 };

/**
 * The runtime cannot work out the named sizes that these give. Untold, it takes every later tensor to be of a size of
 * its own, and spends seconds looking for buffers to reuse.
 */
const LOSES_SIZES = new Set(["Reshape", "Concat", "Slice", "Pad", "Expand", "ConstantOfShape"]);

/** Where a stored tensor's bytes lie, in a file of the session's weights folder. */
export interface Extent {
  readonly location: string;
  readonly offset: number;
  readonly length: number;
}

function attributeProto([name, value]: [string, Attribute]): proto.onnx.IAttributeProto {
  if (typeof value === "number") return { name, type: AttributeType.INT, i: value };
  if (typeof value === "string") return { name, type: AttributeType.STRING, s: Buffer.from(value) };
  if ("float" in value) return { name, type: AttributeType.FLOAT, f: value.float };
  return { name, type: AttributeType.INTS, ints: [...value] };
}

function valueProto(name: string, { shape, dtype }: Tensor): proto.onnx.IValueInfoProto {
  const dim = shape.map((size) => (typeof size === "number" ? { dimValue: size } : { dimParam: size }));
  return { name, type: { tensorType: { elemType: ELEMENT_TYPES[dtype], shape: { dim } } } };
}

/** Equal small constants get one name, since the runtime's start-up time grows with the number of tensors. */
function sharedName({ origin, dtype, shape }: Tensor): string | undefined {
  if (origin.kind === "input") return origin.name;
  return origin.kind === "constant" && origin.data.length <= 8 ? `%${dtype}[${shape}]${origin.data}` : undefined;
}

/** Writes the graph that computes `outputs` as an ONNX model. Stored tensors with no extent are embedded in it. */
export function emit(outputs: Readonly<Record<string, Tensor>>, extents?: ReadonlyMap<string, Extent>): Uint8Array {
  const node: proto.onnx.INodeProto[] = [];
  const initializer: proto.onnx.ITensorProto[] = [];
  const input: proto.onnx.IValueInfoProto[] = [];
  const names = new Map<Tensor | undefined, string>([[undefined, ""]]);
  const valueInfo: proto.onnx.IValueInfoProto[] = [];
  const written = new Set<string>();
  const nameOf = (tensor: Tensor | undefined): string => names.get(tensor) as string;

  for (const tensor of dependencies(Object.values(outputs))) {
    const { origin } = tensor;
    const name = sharedName(tensor) ?? `%${names.size}`;
    names.set(tensor, name);
    if (written.has(name)) continue;
    written.add(name);
    if (origin.kind === "input") {
      input.push(valueProto(name, tensor));
    } else if (origin.kind === "operation") {
      const [opType, domain] = origin.type.split(":").reverse();
      const attribute = Object.entries(origin.attributes ?? {}).map(attributeProto);
      node.push({ opType, domain, input: origin.inputs.map(nameOf), output: [name], attribute });
      if (LOSES_SIZES.has(opType)) valueInfo.push(valueProto(name, tensor));
    } else {
      const header = { name, dims: tensor.shape as number[], dataType: ELEMENT_TYPES[tensor.dtype] };
      const extent = origin.kind === "stored" ? extents?.get(origin.name) : undefined;
      if (extent) {
        const externalData = Object.entries(extent).map(([key, value]) => ({ key, value: String(value) }));
        initializer.push({ ...header, dataLocation: TensorProto.DataLocation.EXTERNAL, externalData });
      } else {
        initializer.push({ ...header, rawData: bytesOf(origin.kind === "stored" ? origin.make() : origin.data) });
      }
    }
  }

  const output = Object.entries(outputs).map(([name, tensor]) => {
    node.push({ opType: "Identity", input: [nameOf(tensor)], output: [name] });
    return valueProto(name, tensor);
  });
  const opsetImport = [{ version: 20 }, { domain: "com.microsoft", version: 1 }];
  return ModelProto.encode({
    irVersion: 9,
    opsetImport,
    graph: { name: "graph", node, initializer, input, output, valueInfo },
  }).finish();
}

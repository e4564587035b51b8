/** One image of a data set, with all its captions. */
export interface Entry {
  /** In a form in which 42, "42" and 42.0 agree. */
  id?: string;
  /** As written, with forward slashes. */
  file?: string;
  /** Where the image is on disk, or where it was expected if it is missing. */
  path?: string;
  /** Trimmed, and never empty strings. */
  captions: string[];
  /** "train", "val" and "test" stand for their other spellings too. */
  split?: string;
  /** Whether the captions come from a field called `paragraph`. */
  paragraph?: boolean;
  /** With `perRow`: whether the row is one of cutline's error lines. */
  failed?: boolean;
  /** The file, with the line or the index, for messages. */
  place: string;
  /** The other fields of the row that gave the first caption, such as cutline's `skeleton` and `confidence`. */
  fields?: ReadonlyMap<string, unknown>;
}

export interface Dataset {
  path: string;
  format: string;
  /** One for each image, in the order of first appearance. */
  entries: Entry[];
  /** Captions that are blank or null. Their images are still entries. */
  emptyCaptions: number;
  /** cutline's error lines. Their images are still entries, with `error` among their fields. */
  failedRows: number;
  /** Whole sentences about everything else that was left out or looks wrong. */
  warnings: string[];
}

/** What a data set's column can supply. */
export type DatasetRole = "file" | "id" | "caption" | "split";

/** The columns that the user chose. An empty list says that no column has the role. */
export type DatasetColumns = ReadonlyMap<DatasetRole, readonly string[]>;

export interface DatasetOptions {
  /** The folder that file names are relative to. The default is the data file's folder. */
  images?: string;
  /** A split's name, or a file that lists image names. */
  split?: string;
  columns?: DatasetColumns;
  /** Rows about one image stay separate entries, each with its own `fields` and `place`. */
  perRow?: boolean;
}

export interface PinnedFile {
  sha256: string;
  /** In bytes. */
  size: number;
}

/** Some files of one commit of a Hugging Face repository. */
export interface PinnedRepo {
  repo: string;
  revision: string;
  files: Record<string, PinnedFile>;
}

import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { isUnreadable, type Photo } from "../state/photo.js";

/** The image or, where the browser cannot show it, its extension. A thumbnail's button has the name. */
export function Picture({ photo, thumbnail }: { photo: Photo; thumbnail?: boolean }): VNode {
  const url = useMemo(() => URL.createObjectURL(photo.image), [photo.image]);
  useEffect(() => (): void => URL.revokeObjectURL(url), [url]);
  const [broken, setBroken] = useState(false);
  if (broken) {
    return (
      <span class="no-preview">
        <span class="kicker extension" data-text={/\.(\w{1,4})$/.exec(photo.name)?.[1] ?? "file"} />
        {!thumbnail && !isUnreadable(photo) && <span class="hint">This browser cannot show the file.</span>}
      </span>
    );
  }
  return (
    <img
      src={url}
      alt={thumbnail ? "" : `Preview of ${photo.name}`}
      loading={thumbnail ? "lazy" : "eager"}
      decoding="async"
      draggable={false}
      onError={(): void => setBroken(true)}
    />
  );
}

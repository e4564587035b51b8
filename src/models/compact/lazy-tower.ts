import type { Values } from "../../tensor/tensor.js";
import type { EngineOptions } from "../engine.js";
import type { Box, Tower } from "../tower.js";
import { loadTower, TOWER_SIZE, towerId } from "./tower.js";

/** The compact tower, loaded or downloaded only at its first image. Behind a full `FeatureCache`, that is never. */
export function lazyTower(options: EngineOptions): Tower {
  let loading: Promise<Tower> | undefined;
  return {
    id: towerId(options),
    size: TOWER_SIZE,
    async features(pixels: Uint8Array, boxes?: readonly Box[]): Promise<Values> {
      loading ??= loadTower(options);
      return (await loading).features(pixels, boxes);
    },
    async close(): Promise<void> {
      const tower = await loading?.catch(() => undefined);
      loading = undefined;
      await tower?.close();
    },
  };
}

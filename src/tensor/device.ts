import { CutlineError, messageOf } from "../core/errors.js";

/** ONNX Runtime's execution providers, and what each needs. */
const NEEDS = {
  cpu: "nothing",
  cuda: "Linux x64, an NVIDIA GPU with CUDA and cuDNN, and ONNX Runtime's CUDA files (see docs/devices.md)",
  tensorrt:
    "Linux x64, an NVIDIA GPU with CUDA, cuDNN and TensorRT, and ONNX Runtime's CUDA files (see docs/devices.md)",
  dml: "Windows and a GPU with DirectX 12",
  coreml: "macOS on Apple silicon",
  webgpu: "a GPU driver with Vulkan, Metal or DirectX 12, on any system but Linux on Arm",
} as const;

export type Device = keyof typeof NEEDS;
export const DEVICES = Object.keys(NEEDS) as [Device, ...Device[]];

/** Where a graph runs. */
export interface Hardware {
  /** How many CPU threads compute. The default is one for each core. */
  threads?: number;
  /** The default is `cpu`. An operation that another device lacks still runs on the CPU. */
  device?: Device;
}

export function hardwareOf({ threads, device }: Hardware): Hardware {
  return { threads, device };
}

export function unavailable(device: Device, error: unknown): CutlineError {
  // The runtime's message starts with a path and a function of its own source.
  const reason = messageOf(error)
    .split("\n")[0]
    .replace(/^\/.*\. (?=\p{Lu})/u, "");
  const message = `The device ${device} is not available. It needs ${NEEDS[device]}. The runtime says: ${reason}`;
  return new CutlineError("device_unavailable", message, { cause: error });
}

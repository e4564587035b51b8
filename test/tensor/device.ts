import type { Device } from "../../src/tensor/device.js";

/** Set TEST_DEVICE to hold another device to the CPU's tolerances. */
export const device = process.env.TEST_DEVICE as Device | undefined;

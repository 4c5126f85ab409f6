// What the page provides, and a library that ships no types.

declare const Plotly: typeof import("plotly.js");

interface Window {
  dash_clientside?: { set_props?: (id: string, props: object) => void };
  faceatlas: object;
}

declare module "gifenc" {
  export function quantize(rgba: Uint8ClampedArray, colours: number): number[][];
  export function applyPalette(rgba: Uint8ClampedArray, palette: number[][]): Uint8Array;
  export function GIFEncoder(): {
    writeFrame(
      indexed: Uint8Array,
      width: number,
      height: number,
      options: { palette: number[][]; delay: number },
    ): void;
    finish(): void;
    bytes(): Uint8Array<ArrayBuffer>;
  };
}

// Texture mapping on the CPU: quick enough for a slider, and it takes no WebGL context from the stage.

/** Two numbers a point, in the pixels of the album's frame. */
export type Nodes = Float32Array;

export async function decode(url: string): Promise<ImageData> {
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  const pen = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true })!;
  pen.drawImage(image, 0, 0);
  return pen.getImageData(0, 0, image.width, image.height);
}

/** The points at a position along several frames, from 0 for the first. */
export function blend(frames: Nodes[], at: number): Nodes {
  const position = Math.min(Math.max(at, 0), frames.length - 1);
  const low = Math.min(Math.floor(position), frames.length - 2);
  return frames[low].map((value, index) => value + (position - low) * (frames[low + 1][index] - value));
}

/** Mixes two RGBA words by a share out of 256, two channels at a time. */
function mix(one: number, other: number, share: number): number {
  const rest = 256 - share;
  const even = (Math.imul(one & 0xff00ff, rest) + Math.imul(other & 0xff00ff, share) + 0x800080) >>> 8;
  const odd = Math.imul((one >>> 8) & 0xff00ff, rest) + Math.imul((other >>> 8) & 0xff00ff, share) + 0x800080;
  return (even & 0xff00ff) | (odd & 0xff00ff00);
}

/** The picture with its nodes moved. It covers the frame, but may have fewer pixels than the frame has. */
export function warp(picture: ImageData, from: Nodes, to: Nodes, triangles: Uint32Array, size: number[]): ImageData {
  const [width, height] = size;
  const result = new ImageData(width, height);
  const [source, out] = [new Int32Array(picture.data.buffer), new Int32Array(result.data.buffer)];
  const [stride, scale] = [picture.width, picture.width / width];
  const [lastX, lastY] = [picture.width - 1.001, picture.height - 1.001];
  for (let first = 0; first < triangles.length; first += 3) {
    const corners = Array.from(triangles.subarray(first, first + 3)).sort((a, b) => to[2 * a + 1] - to[2 * b + 1]);
    const [x0, y0, x1, y1, x2, y2] = corners.flatMap((node) => [to[2 * node], to[2 * node + 1]]);
    const [u0, v0, u1, v1, u2, v2] = corners.flatMap((node) => [from[2 * node] * scale, from[2 * node + 1] * scale]);
    const area = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0);
    if (Math.abs(area) < 1e-6) continue;
    const across = (a: number, b: number, c: number) => ((b - a) * (y2 - y0) - (c - a) * (y1 - y0)) / area;
    const down = (a: number, b: number, c: number) => ((c - a) * (x1 - x0) - (b - a) * (x2 - x0)) / area;
    const [ux, uy, vx, vy] = [across(u0, u1, u2), down(u0, u1, u2), across(v0, v1, v2), down(v0, v1, v2)];
    for (let row = Math.max(Math.ceil(y0 - 0.5), 0); row + 0.5 < y2 && row < height; row++) {
      const y = row + 0.5;
      const long = x0 + ((x2 - x0) * (y - y0)) / (y2 - y0);
      const short = y < y1 ? x0 + ((x1 - x0) * (y - y0)) / (y1 - y0) : x1 + ((x2 - x1) * (y - y1)) / (y2 - y1);
      const start = Math.max(Math.ceil(Math.min(long, short) - 0.5), 0);
      const end = Math.min(Math.ceil(Math.max(long, short) - 0.5), width);
      let u = u0 + ux * (start + 0.5 - x0) + uy * (y - y0) - 0.5;
      let v = v0 + vx * (start + 0.5 - x0) + vy * (y - y0) - 0.5;
      for (let column = start; column < end; column++, u += ux, v += vx) {
        const fixedU = ((u < 0 ? 0 : u > lastX ? lastX : u) * 256) | 0;
        const fixedV = ((v < 0 ? 0 : v > lastY ? lastY : v) * 256) | 0;
        const at = (fixedV >> 8) * stride + (fixedU >> 8);
        const upper = mix(source[at], source[at + 1], fixedU & 255);
        const lower = mix(source[at + stride], source[at + stride + 1], fixedU & 255);
        out[row * width + column] = mix(upper, lower, fixedV & 255);
      }
    }
  }
  return result;
}

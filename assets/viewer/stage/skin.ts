// The face's material: skin, lips, brows and eyes painted per pixel, and cut along a smooth edge.

import { Color, DoubleSide, MeshStandardMaterial, type Texture } from "three";
import { ramp } from "./colours";
import type { Layer, Scale } from "./scene";

// From the lightest tone to the darkest.
const SKIN = ["#e9c0ac", "#d6a585", "#ad7650", "#6b422e"];
const LIPS = ["#c47a78", "#b46c66", "#8f524a", "#5c302d"];

const VERTEX = `
attribute vec4 paint;
attribute vec2 eyeUv;
attribute float crop;
attribute float heat;
varying vec4 vPaint;
varying vec4 vMore;
void main() {
  vPaint = paint;
  vMore = vec4(eyeUv, crop, heat);`;

const FRAGMENT = `
uniform vec3 lips;
uniform float natural;
uniform float heated;
uniform sampler2D ramp;
varying vec4 vPaint;
varying vec4 vMore;

vec3 eyeColour(vec2 at) {
  float r = length(at), edge = fwidth(r);
  float fibres = 0.88 + 0.12 * sin(37.0 * atan(at.y, at.x));
  vec3 iris = mix(vec3(0.16, 0.085, 0.035) * fibres, vec3(0.025, 0.015, 0.01), smoothstep(0.55, 1.0, r));
  iris = mix(vec3(0.003), iris, smoothstep(0.36 - edge, 0.36 + edge, r));
  vec3 white = mix(vec3(0.82, 0.80, 0.77), vec3(0.72, 0.52, 0.48), smoothstep(1.5, 2.6, r));
  return mix(iris, white, smoothstep(0.97 - edge, 1.03 + edge, r));
}

void main() {`;

const COLOUR = `
float lip = smoothstep(0.25, 0.75, vPaint.x), eyeball = step(0.5, vPaint.w);
vec3 skin = mix(diffuseColor.rgb, lips, lip);
skin = mix(skin, diffuseColor.rgb * 0.1 + vec3(0.022, 0.013, 0.008), 0.8 * vPaint.y);
vec3 plain = diffuseColor.rgb;
if (heated > 0.5) {
  float steps = float(textureSize(ramp, 0).x);
  plain = texture2D(ramp, vec2((0.5 + vMore.w * (steps - 1.0)) / steps, 0.5)).rgb;
  // A thin line keeps the vermilion border in sight under the colours.
  plain *= 0.62 + 0.38 * smoothstep(0.4, 1.2, abs(vPaint.x - 0.5) / max(fwidth(vPaint.x), 1e-4));
} else {
  plain *= 1.0 - 0.22 * lip;
}
diffuseColor.rgb = mix(mix(plain, skin, natural), eyeColour(vMore.xy), eyeball);
// Light that reaches a crease has passed through skin, which lets red go furthest.
vec3 creases = pow(vec3(max(vPaint.z, 0.01)), mix(vec3(0.6), vec3(0.7, 0.95, 1.05), natural));
diffuseColor.rgb *= gl_FrontFacing ? creases : 0.45 * creases;
float inside = clamp(vMore.z / max(fwidth(vMore.z), 1e-4), 0.0, 1.0);
if (inside <= 0.0) discard;
diffuseColor.a *= inside;`;

const ROUGHNESS =
  "float roughnessFactor = mix(mix(0.75, roughness - 0.1 * lip + 0.3 * vPaint.y, natural), 0.14, eyeball);";

function toned(colours: string[], tone: number, out: Color): void {
  const at = Math.min(Math.max(tone, 0), 1) * (colours.length - 1);
  out.set(colours[Math.floor(at)]).lerp(new Color(colours[Math.ceil(at)]), at % 1);
}

export class Skin extends MeshStandardMaterial {
  private own = {
    lips: { value: new Color() },
    natural: { value: 1 },
    heated: { value: 0 },
    ramp: { value: null as Texture | null },
  };

  constructor() {
    super({ roughness: 0.52, side: DoubleSide, transparent: true, forceSinglePass: true });
    this.onBeforeCompile = (shader) => {
      Object.assign(shader.uniforms, this.own);
      shader.vertexShader = shader.vertexShader.replace("void main() {", VERTEX);
      shader.fragmentShader = shader.fragmentShader
        .replace("void main() {", FRAGMENT)
        .replace("#include <color_fragment>", COLOUR)
        .replace("#include <roughnessmap_fragment>", ROUGHNESS);
    };
  }

  dress(layer: Layer, scale?: Scale): void {
    toned(SKIN, layer.tone ?? 0.3, this.color);
    toned(LIPS, layer.tone ?? 0.3, this.own.lips.value);
    if (layer.clay) this.color.set(layer.clay).lerp(new Color("#fff"), layer.tint ?? 0);
    const heated = layer.values && scale;
    this.own.natural.value = layer.clay || heated ? 0 : 1;
    this.own.heated.value = heated ? 1 : 0;
    this.own.ramp.value = heated ? ramp(scale) : null;
    this.opacity = layer.opacity ?? 1;
  }
}

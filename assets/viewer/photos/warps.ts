// One face moved toward another's shape, or away from it.

import { html, nothing } from "lit-html";
import { REGION_NAMES } from "../atlas/context";
import { choice, type Options, segments, slider } from "../controls";
import { format, stops } from "../stage/colours";
import { drawing, mesh, patches, type Pen, vectors } from "./marks";
import type { Album, Context, Heat, Section } from "./sheets";
import { blend, decode, type Nodes, warp } from "./warp";

interface Warps {
  picture: string;
  frames: Nodes[];
  words: string;
}

const OVERLAYS: Options<string> = [
  ["vectors", "Displacement"],
  ["mesh", "Triangles"],
  ["sphericity", "Sphericity"],
  ["none", "Plain"],
];
const MEANINGS: Record<string, string> = {
  vectors: "Each arrow runs from a landmark to its place in the other shape.",
  mesh: "The triangles are laid out on the average face, alike on both sides, and extended to the corners.",
  sphericity:
    "Sphericity is 1 where a triangle keeps its shape, and falls where it is stretched more one way than another.",
};
const STYLES: Options<string> = [
  ["photo", "Photograph"],
  ["pen", "Pen sketch"],
  ["line", "Line drawing"],
];

function otherName({ toward: [key, label] }: Album): string {
  return key === "mean" ? "the average" : /^(cluster|column):/.test(key) ? `the average of ${label}` : label;
}

function otherChoice(label: string, { album, set }: Context) {
  const groups: Options<string> = album.groups.map(([key, name]) => [key, key === "mean" ? "Average" : name]);
  const people: Options<string> = album.people.map((id) => [`subject:${id}`, id]);
  const listed = [...groups, ...people];
  const options = listed.some(([key]) => key === album.toward[0]) ? listed : [album.toward, ...listed];
  return choice(label, options, album.toward[0], (toward) => set({ toward }));
}

const words = (album: Album, sheet: Warps) =>
  html`<h2>${album.person}</h2>
    <p class="lead">Against ${otherName(album)}: ${sheet.words}.</p>`;

function heatNotes({ scale, scores, note }: Heat) {
  return html`<div class="ramp" style="background: linear-gradient(90deg, ${stops(scale).join()})"></div>
    <p class="ends quiet"><span>1 (same shape)</span><span>${format(scale, scale.high)}</span></p>
    <table>
      <caption>
        Means, weighted by area
      </caption>
      ${Object.entries(scores).map(
        ([region, score]) =>
          html`<tr>
            <th scope="row">${REGION_NAMES[region]}</th>
            <td>${format(scale, score)}</td>
          </tr>`,
      )}
    </table>
    <p class="quiet">${note}</p>`;
}

export const warped: Section<Warps & { other?: string; heat?: Heat }> = async (sheet) => {
  const [picture, other] = await Promise.all([decode(sheet.picture), sheet.other && decode(sheet.other)]);
  return (context) => {
    const { album, state, set } = context;
    const [own, target] = sheet.frames;
    const nodes = blend(sheet.frames, state.warp);
    const original = (pen: Pen) => {
      pen.putImageData(picture, 0, 0);
      if (state.overlay === "vectors") vectors(pen, album, own, target);
      if (state.overlay === "mesh") mesh(pen, album, own);
      if (sheet.heat) patches(pen, sheet.heat);
    };
    const moved = (pen: Pen) => {
      pen.putImageData(warp(picture, own, nodes, album.triangles, album.size), 0, 0);
      if (state.overlay === "mesh") mesh(pen, album, nodes);
    };
    return {
      plates: [
        { label: album.person, draw: original },
        { label: `Warped ${Math.round(100 * state.warp)}% to ${otherName(album)}`, draw: moved },
        ...(other ? [{ label: album.toward[1], draw: (pen: Pen) => pen.putImageData(other, 0, 0) }] : []),
      ],
      controls: html`${otherChoice("Warp to", context)}
      ${segments("Drawn on the picture", OVERLAYS, state.overlay, (overlay) => set({ overlay }))}
      ${slider("Amount of warp", [0, 1], ["Own shape", "Halfway", "The other shape"], state.warp, (at) => set({ warp: at }))}`,
      notes: html`${words(album, sheet)}
        <p>A warp changes the shape, and keeps the skin and the lighting.</p>
        <p>${MEANINGS[state.overlay]}</p>
        ${sheet.heat ? heatNotes(sheet.heat) : nothing}`,
    };
  };
};

export const caricature: Section<Warps & { landmarks: Nodes[]; lines: number[][] }> = async (sheet) => {
  const picture = await decode(sheet.picture);
  return (context) => {
    const { album, state, set } = context;
    const at = (strength: number) => (pen: Pen) => {
      if (state.style !== "line") {
        const nodes = blend(sheet.frames, strength);
        return pen.putImageData(warp(picture, sheet.frames[1], nodes, album.triangles, album.size), 0, 0);
      }
      Object.assign(pen, { fillStyle: "#fdfbf7" }).fillRect(0, 0, ...album.size);
      drawing(pen, sheet.landmarks[0], sheet.lines, "#8fc4cf", 1.5);
      drawing(pen, blend(sheet.landmarks, strength), sheet.lines, "#1f2a30", 3);
    };
    const parts: Options<string> = album.regions.map((region) => [region, REGION_NAMES[region]]);
    const marks = ["Average", "Real face", "×2", "×3"];
    return {
      plates: [
        { label: album.person, draw: at(1) },
        { label: `Caricature ×${state.strength.toFixed(1)}: not a real face`, draw: at(state.strength) },
      ],
      controls: html`${choice("Exaggerate", parts, state.part || "all", (part) => set({ part }))}
      ${otherChoice("Against", context)} ${segments("Style", STYLES, state.style, (style) => set({ style }))}
      ${slider("Strength", [0, 3], marks, state.strength, (strength) => set({ strength }))}`,
      notes: html`${words(album, sheet)}
        <p>A caricature pushes each landmark further along its difference from ${otherName(album)}.</p>
        ${state.style === "line" ? html`<p>The thin blue lines are the slider's left end.</p>` : nothing}
        <p class="quiet">
          Where the picture would fold, the push is eased. A turned head or a smile is exaggerated like any other
          difference.
        </p>`,
    };
  };
};

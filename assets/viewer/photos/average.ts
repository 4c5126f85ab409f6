// A group's average face, and how a person or the group differs.

import { html, nothing } from "lit-html";
import { counted } from "../atlas/context";
import { tick } from "../controls";
import { circles, type Pen } from "./marks";
import type { Context, Plate, Section } from "./sheets";
import { decode, type Nodes, warp } from "./warp";

interface Sheet {
  picture: string;
  /** The shape that the pictures have, and the group's own. */
  frames: Nodes[];
  spread: Float32Array;
  count: number;
  /** A person, or else everyone's average. */
  beside?: { picture: string; nodes: Nodes; person: string };
  difference: string;
  gain: number;
}

export const normalising = ({ album, state, set }: Context) =>
  html`${album.symmetric ? tick("Add mirror images", state.mirror, (mirror) => set({ mirror })) : nothing}
  ${tick("Equalise the lighting", state.equalise, (equalise) => set({ equalise }))}`;

export const average: Section<Sheet> = async (sheet) => {
  const { beside, frames } = sheet;
  const urls = beside ? [sheet.picture, beside.picture, sheet.difference] : [sheet.picture];
  const [picture, other, difference] = await Promise.all(urls.map(decode));
  return (context) => {
    const { album, state, set } = context;
    const shaped = (pen: Pen, image: ImageData, nodes: Nodes) =>
      pen.putImageData(warp(image, frames[0], nodes, album.triangles, album.size), 0, 0);
    const name = album.groups.find(([key]) => key === album.group)![1];
    const mean = (pen: Pen) => {
      shaped(pen, picture, frames[1]);
      if (state.spread) circles(pen, album, frames[1], sheet.spread);
    };
    const plates: Plate[] = [{ label: `${name}: average of ${sheet.count}`, draw: mean }];
    const [one, less] = beside?.person ? [beside.person, "the average"] : [name, "everyone"];
    if (beside)
      plates.push(
        { label: beside.person || "Everyone's average", draw: (pen) => shaped(pen, other, beside.nodes) },
        { label: `${one} minus ${less}`, draw: (pen) => shaped(pen, difference, frames[0]) },
      );
    return {
      plates,
      controls: html`${normalising(context)}
      ${tick("Spread of each landmark", state.spread, (spread) => set({ spread }))}`,
      notes: html`<h2>${name}</h2>
        <p class="lead">
          The average of ${counted(sheet.count, "picture")}${state.mirror ? " and their mirror images" : ""}.
        </p>
        <p>Each picture is warped to the average shape before the colours are averaged, so the features stay sharp.</p>
        ${sheet.count < 5 ? html`<p class="caution">An average of so few can still be recognised as them.</p>` : nothing}
        ${state.spread ? html`<p>The radius of each circle is one standard deviation of that landmark's place.</p>` : nothing}
        ${
          state.equalise
            ? html`<p>
                Every face is first given the same range of colours. That evens out skin tone as well as lighting.
              </p>`
            : nothing
        }
        ${
          beside
            ? html`<h3>The difference</h3>
                <p>
                  With shape taken out, grey is no difference. Light parts are lighter in ${one}, and dark parts darker.
                  It is shown ${sheet.gain} times stronger.
                </p>`
            : html`<p class="quiet">Choose a group or a face above to see how it differs from this average.</p>`
        }`,
    };
  };
};

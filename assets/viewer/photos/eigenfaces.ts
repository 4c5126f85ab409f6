// Eigenfaces, a face rebuilt from the first few, and independent components.

import { html } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { CONFIG, themed } from "../atlas/charts";
import { counted } from "../atlas/context";
import { encode } from "../state";
import { load } from "../wire";
import { normalising } from "./average";
import type { Plate, Section } from "./sheets";
import { decode } from "./warp";

interface Sheet {
  picture: string;
  mean: string;
  eigenfaces: string[];
  independent: string[];
  singular: Float32Array;
  /** In SDs. */
  coefficients: Float32Array;
  /** In grey levels, from no eigenface on. */
  errors: Float32Array;
  fitted: number;
  pixels: number;
}

const MOST_BARS = 48;

function bars(place: Element, values: Float32Array, used: number, unit: string): void {
  const y = Array.from(values.subarray(0, MOST_BARS));
  const marker = { color: y.map((_, at) => (at < used ? "#1790ab" : "#9aa5ad")) };
  const axis = { fixedrange: true, gridcolor: "#8882", zeroline: false };
  const layout = { height: 120, margin: { l: 34, r: 4, t: 4, b: 20 }, xaxis: axis, yaxis: axis, hovermode: "x" };
  const hovertemplate = `%{y:.3~r} ${unit}<extra></extra>`;
  const trace = { type: "bar" as const, x: y.map((_, at) => at + 1), y, marker, hovertemplate };
  void Plotly.react(place as HTMLElement, [trace], themed(layout), { ...CONFIG, displayModeBar: false });
}

const gallery = (title: string, about: string, pictures: string[], caption: (at: number) => string) =>
  html`<section>
    <h3>${title}</h3>
    <p class="quiet">${about}</p>
    <div class="gallery">
      ${pictures.map(
        (url, at) =>
          html`<figure>
            <img src=${url} alt="${title}, number ${at + 1}" />
            <figcaption>${caption(at)}</figcaption>
          </figure>`,
      )}
    </div>
  </section>`;

const plate = (label: string, picture: ImageData): Plate => ({
  label,
  size: [picture.width, picture.height],
  draw: (pen) => pen.putImageData(picture, 0, 0),
});

export const eigenfaces: Section<Sheet> = async (sheet) => {
  const own = await decode(sheet.picture);
  const total = sheet.singular.reduce((sum, value) => sum + value ** 2, 0);
  const share = (at: number) => (100 * sheet.singular[at] ** 2) / total;
  const below = html`<div class="galleries">
    ${gallery(
      "Eigenfaces",
      "Patterns of light and dark, by their share of the variation. Most cover the whole face.",
      sheet.eigenfaces,
      (at) => `${at + 1} · ${share(at).toFixed(1)}%`,
    )}
    ${gallery(
      "Independent components",
      "The same patterns, remixed to be independent. Most pick out one part.",
      sheet.independent,
      (at) => `${at + 1}`,
    )}
  </div>`;
  return async (context) => {
    const { album, state, set } = context;
    const answer = await load<{ count: number; picture: string; left: string } | null>(
      `/api/photos/rebuilt?${encode(state)}`,
    );
    if (!answer) throw new Error("The study has changed. Reload the page.");
    const [{ count }, most] = [answer, sheet.coefficients.length];
    const [rebuilt, left] = await Promise.all([answer.picture, answer.left].map(decode));
    const explained = 100 * (1 - (sheet.errors[count] / (sheet.errors[0] || 1)) ** 2);
    const source = count ? `the average and ${counted(count, "eigenface")}` : "the average alone";
    return {
      plates: [
        plate(`${album.person}, in the average shape`, own),
        plate(`From ${source}`, rebuilt),
        plate("What is left", left),
      ],
      controls: html`${normalising(context)}
        <div class="slider">
          <input
            type="range"
            aria-label="Number of eigenfaces"
            min="0"
            max=${most}
            .valueAsNumber=${live(Math.min(context.state.rebuilt, most))}
            @input=${({ target }: Event) => set({ rebuilt: (target as HTMLInputElement).valueAsNumber })}
          />
          <div aria-hidden="true"><span>The average alone</span><span>${counted(most, "eigenface")}</span></div>
        </div>`,
      below,
      notes: html`<h2>${album.person}</h2>
        <p class="lead">
          Rebuilt from ${source}, the error is ${sheet.errors[count].toFixed(1)} grey levels out of 255.
        </p>
        <p>That restores ${explained.toFixed(0)}% of what sets this picture apart from the average.</p>
        <h3>This face's coefficients, in SD</h3>
        <div class="coefficients"></div>
        <h3>Singular values, in grey levels</h3>
        <div class="singular"></div>
        <figure class="mean">
          <img src=${sheet.mean} alt="" />
          <figcaption>
            The average of the ${counted(sheet.fitted, "picture")} used, each of ${counted(sheet.pixels, "pixel")}. A
            picture that is not among them would be rebuilt less well. The error is a root mean square.
          </figcaption>
        </figure>`,
      after(host) {
        bars(host.querySelector(".coefficients")!, sheet.coefficients, count, "SD");
        bars(host.querySelector(".singular")!, sheet.singular, count, "grey levels");
      },
    };
  };
};

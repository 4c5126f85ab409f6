// What is said beside a sign, a simulated pattern or a study's group.

import { html, nothing, type TemplateResult } from "lit-html";
import { capitalised } from "../atlas/context";

interface Named {
  hpo: string;
  name: string;
}

interface Listed extends Named {
  frequency: number;
  evidence: string;
}

interface Sign extends Named {
  kind: "sign";
  definition: string;
  where: string;
  rule: string;
  reading: string;
  view: string;
  drawable: boolean;
  akin: Named[];
  patterns: string[];
}

interface Pattern {
  kind: "pattern";
  name: string;
  caution: string;
  note: string;
  sentence: string;
  shown: Listed[];
  notShown: Listed[];
  sources: string[];
}

interface Group {
  kind: "group";
  name: string;
  basis: string;
  sentence: string;
  surface: boolean;
  table: [label: string, group: string, controls: string, z: string][];
  signs: [name: string, present: number, assessed: number][];
}

export type Words = Sign | Pattern | Group;

export const link = (topic: string, label: string) =>
  html`<button class="plain link" data-go=${JSON.stringify({ page: "learn", topic, amount: -1 })}>${label}</button>`;

/** A labelled bar. The figure is written out, so the bar itself is only a picture. */
export const bar = (label: unknown, share: number, figure: string, title = "") =>
  html`<li title=${title || nothing}>
    <span>${label}</span><span class="figure">${figure}</span><i style="width: ${100 * share}%"></i>
  </li>`;

const links = (title: string, found: TemplateResult[]) =>
  found.length
    ? html`<h3>${title}</h3>
        <p class="links">${found}</p>`
    : nothing;

export function signWords(sign: Sign, turn: unknown): TemplateResult {
  const akin = sign.akin.map(({ hpo, name }) => link(hpo, name));
  const patterns = sign.patterns.map((name) => link(`pattern:${name}`, name));
  return html`<h2>${sign.name}</h2>
    <p class="quiet">${sign.hpo}</p>
    <p class="lead">${sign.definition}</p>
    <h3>Where to look</h3>
    <p>${sign.where}</p>
    ${turn}
    <h3>When it counts</h3>
    <p>${sign.rule}</p>
    <p>${sign.reading}</p>
    ${links("Easily confused with", akin)} ${links("Listed in these patterns", patterns)}
    <p class="quiet foot">
      The sizes are the face model's, not norms. No clinician has reviewed the shape or the wording. Many typical people
      have a sign or two.
    </p>`;
}

export function patternWords(pattern: Pattern): TemplateResult {
  const percent = ({ frequency }: Listed) => `${Math.round(100 * frequency)}%`;
  return html`<h2>${pattern.name}</h2>
    <p class="caution">${pattern.caution} The sources say how often a sign occurs, never how large it is.</p>
    <p class="lead">${capitalised(pattern.sentence)}.</p>
    <p>${pattern.note}</p>
    <h3>Signs that the model cannot show</h3>
    <p>${pattern.notShown.map((sign) => `${sign.name} (${percent(sign)})`).join(", ") || "None of those listed"}.</p>
    <h3>Signs in this face, and how often they occur</h3>
    <ul class="bars">
      ${pattern.shown.map((sign) => bar(link(sign.hpo, sign.name), sign.frequency, percent(sign), sign.evidence))}
    </ul>
    <details>
      <summary>Sources: HPO annotations of ${pattern.sources.join(", ")}</summary>
      <p class="quiet">A percentage is the middle of the source's range, or the mean of several sources.</p>
      ${[...pattern.shown, ...pattern.notShown].map(({ name, evidence }) => html`<p class="quiet">${name}: ${evidence}</p>`)}
    </details>`;
}

export function groupWords({ name, basis, sentence, signs, table }: Group): TemplateResult {
  const found = html`<h3>Signs measured in its members</h3>
    <ul class="bars">
      ${signs.map(([sign, present, assessed]) => bar(sign, present / assessed, `${present} of ${assessed}`))}
    </ul>`;
  const measures = html`<h3>Mean measurements</h3>
    <table>
      <tr>
        ${["Measure", "Group", "Controls", "z"].map((heading) => html`<th scope="col">${heading}</th>`)}
      </tr>
      ${table.map(
        ([label, ...cells]) =>
          html`<tr>
            <th scope="row">${label}</th>
            ${cells.map((cell) => html`<td>${cell}</td>`)}
          </tr>`,
      )}
    </table>`;
  return html`<h2>${name}</h2>
    <p class="quiet">The real mean face of ${basis}</p>
    <p class="lead">${capitalised(sentence)}.</p>
    ${signs.length ? found : nothing} ${table.length ? measures : nothing}`;
}

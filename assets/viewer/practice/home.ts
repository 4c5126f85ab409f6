// Before a round: what to practise, and how the learner has done so far.

import { html, nothing, type TemplateResult } from "lit-html";
import { choice, type Options, tick } from "../controls";
import { bar, link } from "../learn/words";
import type { Home, Progress, Standing, Syllabus } from "./answers";

const KINDS = [
  ["", "A mixed round", "Eight questions of every kind"],
  ["name", "Name the sign", "One face, and a few signs to choose from"],
  ["pair", "Which of two", "Which face shows the sign?"],
  ["group", "Cluster or group", "Where does this face belong?"],
  ["landmark", "Landmark drill", "Place a point, and see your error in mm"],
];
const FEW = 8;

export function chooser(home: Home, syllabus: Syllabus, change: (part: Partial<Syllabus>) => void): TemplateResult {
  const { kind, column, simulated, mouth } = syllabus;
  const groupings: Options<string> = [
    ["", "The atlas's clusters"],
    ...home.columns.map((name): [string, string] => [name, name]),
  ];
  const faces: Options<boolean> = [
    [false, "This study's faces"],
    [true, "Simulated faces"],
  ];
  const [signs, groups] = [["", "name", "pair"].includes(kind) && !home.synthetic, ["", "group"].includes(kind)];
  return html`<div class="kinds" role="group" aria-label="Kind of question">
      ${KINDS.map(
        ([key, title, about]) =>
          html`<button aria-pressed=${key === kind} @click=${() => change({ kind: key })}>
            <b>${title}</b><small>${about}</small>
          </button>`,
      )}
    </div>
    <div class="row options">
      ${signs && !home.noSigns ? choice("Signs on", faces, simulated, (simulated) => change({ simulated })) : nothing}
      ${groups ? choice("Groups", groupings, column, (column) => change({ column })) : nothing}
      ${groups && column && home.mouth ? tick("By the mouth alone", mouth, (mouth) => change({ mouth })) : nothing}
    </div>
    ${signs && home.noSigns ? html`<p class="quiet">Signs are asked on simulated faces. ${home.noSigns}</p>` : nothing}`;
}

export function learnerField(name: string, known: string[], change: (name: string) => void): TemplateResult {
  return html`<label class="field"
      ><span>Learner</span>
      <input
        list="learners"
        maxlength="60"
        .value=${name}
        @change=${(e: Event) => change((e.target as HTMLInputElement).value)}
    /></label>
    <datalist id="learners">${known.map((each) => html`<option value=${each}></option>`)}</datalist>`;
}

export function progressCharts(progress: Progress, forget: () => void): TemplateResult {
  const { asked, right, signs, landmarks, confusions, topLevel } = progress;
  if (!asked)
    return html`<p class="quiet">Nothing yet. After a round, this shows your weakest signs and what you confuse.</p>`;
  const sign = ({ topic, label, right, asked, level }: Standing) =>
    bar(
      topic.startsWith("HP:") ? link(topic, label) : label,
      right / asked,
      `${right} of ${asked} · level ${level + 1} of ${topLevel + 1}`,
    );
  const worst = Math.max(5, ...landmarks.map((each) => each.median_error_mm!));
  const errors = landmarks
    .toSorted((a, b) => b.median_error_mm! - a.median_error_mm!)
    .map(({ label, median_error_mm: mm }) => bar(label, mm! / worst, `${mm!.toFixed(1)} mm`));
  const mistaken = confusions.map(({ title, mistakes }) =>
    chart(
      `What you confuse: ${title}`,
      "confusions",
      mistakes.map(({ shown, answered, times, of }) =>
        bar(html`<b>${shown}</b> taken for <b>${answered}</b>`, times / mistakes[0].times, `${times} of ${of}`),
      ),
    ),
  );
  return html`<p class="lead">${right} of ${asked} right so far.</p>
    ${mistaken} ${chart("Signs answered rightly, the weakest first", "", signs.map(sign))}
    ${chart("Landmarks: your median error", "errors", errors)}
    <p class="foot"><button @click=${forget}>Erase this progress</button></p>`;
}

function chart(title: string, kind: string, bars: TemplateResult[]): TemplateResult | typeof nothing {
  if (!bars.length) return nothing;
  const rest = html`<details>
    <summary>${bars.length - FEW} more</summary>
    <ul class="bars ${kind}">
      ${bars.slice(FEW)}
    </ul>
  </details>`;
  return html`<h3>${title}</h3>
    <ul class="bars ${kind}">
      ${bars.slice(0, FEW)}
    </ul>
    ${bars.length > FEW ? rest : nothing}`;
}

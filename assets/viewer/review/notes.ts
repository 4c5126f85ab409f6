// The columns beside the face: the queue, and what can be done with the open capture.

import { html, nothing, type TemplateResult } from "lit-html";
import { choice, type Options, tick } from "../controls";
import { type Marks, placed, type Queue } from "./marks";

export interface Desk {
  marks: Marks;
  chosen: number;
  all: boolean;
  observer: string;
  change(to: { chosen?: number; all?: boolean; observer?: string }): void;
  act(action: string, body?: object): void;
  refit(): void;
}

const MOST_LISTED = 300;

export function queueList({ captures, agreement }: Queue, open: number, choose: (key: number) => void): TemplateResult {
  const waiting = captures.filter(({ status }) => ["failed", "check", "corrected"].includes(status)).length;
  const first = Math.max(0, captures.findIndex(({ key }) => key === open) - MOST_LISTED / 2);
  const agreed = html`<details>
    <summary>Agreement between observers</summary>
    <table>
      <caption>
        Distance between two observers' points, in mm
      </caption>
      <tr>
        <td></td>
        <th scope="col">Scans</th>
        <th scope="col">Mean</th>
        <th scope="col">Most</th>
      </tr>
      ${agreement.map(
        ({ landmark, scans, mean, largest }) =>
          html`<tr>
            <th scope="row">${landmark}</th>
            <td>${scans}</td>
            <td>${mean.toFixed(1)}</td>
            <td>${largest.toFixed(1)}</td>
          </tr>`,
      )}
    </table>
  </details>`;
  return html`<h2>Review</h2>
    <p class="quiet" role="status">${waiting || "None"} of ${captures.length} need a look. The worst come first.</p>
    ${agreement.length ? agreed : nothing}
    <ul>
      ${captures.slice(first, first + MOST_LISTED).map(
        ({ key, id, status }) =>
          html`<li>
            <button aria-pressed=${key === open} @click=${() => choose(key)}>
              <span>${id}</span> <small data-status=${status}>${status}</small>
            </button>
          </li>`,
      )}
    </ul>
    <p><button data-go='{"page": "atlas"}'>Open the atlas</button></p>`;
}

export function tools(desk: Desk): TemplateResult {
  const { marks, chosen, all, observer } = desk;
  const { label, guide, spot } = marks.landmarks[chosen];
  const options: Options<number> = marks.landmarks.flatMap(({ label, main, confidence }, at): Options<number> => {
    const state = !placed(marks, at)
      ? "not placed"
      : confidence === null
        ? "placed by hand"
        : `confidence ${confidence.toFixed(2)}`;
    return main || all || at === chosen ? [[at, `${label} (${state})`]] : [];
  });
  const faces = Array.from({ length: marks.faces.length / 3 }, (_, number) => number);
  const left = marks.starters.filter((at) => !placed(marks, at)).length;
  const how = placed(marks, chosen)
    ? "Drag the orange point, or nudge it with Shift and the arrow keys. Click another point to choose it."
    : `Click where it belongs. ${left ? `Once ${left} more are placed, press Fit again.` : ""}`;
  const ready = marks.needsRefit && marks.starters.length - left >= Math.min(marks.starters.length, 4);
  return html`<h2>${marks.id} <small data-status=${marks.status}>${marks.status}</small></h2>
    <p class="quiet">${marks.source}</p>
    ${marks.reason && marks.status !== "accepted" ? html`<p class="caution">${marks.reason}</p>` : nothing}
    <p class="row">
      ${faces.map((number) => html`<button @click=${() => desk.act("face", { number })}>Use face ${number + 1}</button>`)}
    </p>
    ${choice("Landmark", options, chosen, (at) => desk.change({ chosen: at }))}
    ${tick("Show all landmarks", all, (on) => desk.change({ all: on }))}
    <figure class="guide" ?hidden=${!spot}>
      <div>
        <img src="/api/review/guide" alt="Where it lies on the average face" />
        <i style="left: ${100 * (spot?.[0] ?? 0)}%; top: ${100 * (spot?.[1] ?? 0)}%"></i>
      </div>
      <figcaption><b>${label}.</b> ${guide}</figcaption>
    </figure>
    <p class="quiet">${how} Right and left are the person's own.</p>
    <p class="row">
      <button ?disabled=${marks.edits.every(({ undone }) => undone)} @click=${() => desk.act("undo")}>Undo</button>
      <button ?disabled=${!ready} @click=${() => desk.refit()}>Fit again</button>
      <button ?disabled=${!["good", "check"].includes(marks.status)} @click=${() => desk.act("accept")}>Accept</button>
      <button @click=${() => desk.act("leave", { out: !marks.out })}>${marks.out ? "Bring back" : "Leave out"}</button>
    </p>
    <label class="field"
      ><span>Your initials</span>
      <input
        maxlength="40"
        .value=${observer}
        @change=${(event: Event) => desk.change({ observer: (event.target as HTMLInputElement).value })}
      />
    </label>
    <details ?hidden=${!marks.edits.length}>
      <summary>History (${marks.edits.length})</summary>
      <ul>
        ${marks.edits
          .toReversed()
          .map(
            ({ landmark, observer, time, undone }) =>
              html`<li>
                ${landmark}${undone ? " (undone)" : ""} <small>${observer} ${new Date(time).toLocaleString()}</small>
              </li>`,
          )}
      </ul>
    </details>`;
}

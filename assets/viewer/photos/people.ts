// Choosing a group, and a person within it. The person becomes the selection of every other view.

import { html, type TemplateResult } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import { choice, type Options } from "../controls";
import { DEFAULTS, encode, SETTINGS } from "../state";
import type { Context } from "./sheets";

const THUMBNAILS = 8;

export function people({ album, state, set }: Context): TemplateResult {
  const { members, person, group } = album;
  const choose = (id: string) => set({ pick: `subject:${id}`, among: group === "mean" ? "" : group });
  // The atlas knows clusters and lassos, but not the values of a column.
  const browse = (key: string) =>
    set(key.startsWith("column:") ? { pick: "mean", among: key } : { pick: key, among: "" });
  const at = Math.max(members.indexOf(person), 0);
  const step = (by: number) => choose(members[(at + by + members.length) % members.length]);
  const first = at - (at % THUMBNAILS);
  const listed: Options<string> = (members.includes(person) ? members : [person, ...members]).map((id) => [id, id]);
  const onShow = state.section !== "average" || state.pick === `subject:${person}` ? person : "";
  const thumbnail = (id: string) => {
    const query = encode({ ...DEFAULTS, ...state, pick: `subject:${id}` }, [...SETTINGS, "pick"]);
    return html`<button aria-pressed=${id === onShow} title=${id} @click=${() => choose(id)}>
      <img src="/api/photos/thumbnail?${query}" alt=${id} />
    </button>`;
  };
  return html`${choice("Group", album.groups, group, browse)}
    ${choice("Face", onShow ? listed : [["", "None"], ...listed], onShow, choose)}
    <div class="strip">
      <button aria-label="Previous face" @click=${() => step(-1)}>‹</button>
      ${repeat(members.slice(first, first + THUMBNAILS), (id) => id, thumbnail)}
      <button aria-label="Next face" @click=${() => step(1)}>›</button>
    </div>`;
}

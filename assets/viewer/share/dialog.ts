// The Share dialog: what guests may see, and then their link.

import { html, nothing, type TemplateResult } from "lit-html";
import { encode, type State } from "../state";
import { problem, send, Sheet, submitted, viewOf } from "./common";
import { invitation, type Link, LINKS } from "./links";

interface Choices {
  demo: boolean;
  columns: string[];
  pictures: boolean;
}

const HOURS: [number, string][] = [
  [1, "1 hour"],
  [8, "8 hours"],
  [24, "1 day"],
  [168, "1 week"],
];

const box = (name: string, label: string) =>
  html`<label class="tick"><input type="checkbox" name=${name} value=${label} />${label}</label>`;

export async function share(state: State, made = () => {}): Promise<void> {
  const sheet = new Sheet("Share this view");
  const view = viewOf(state);
  let choices: Choices;
  let [individuals, fault] = [true, ""];

  const make = submitted(async (form) => {
    const grant = { columns: form.getAll("columns"), pictures: form.has("pictures"), lessons: form.has("lessons") };
    try {
      sheet.show(
        invitation(await send<Link>("POST", LINKS, { ...grant, individuals, view, hours: form.get("hours") })),
      );
      sheet.focus(".primary");
      made();
    } catch (error) {
      fault = (error as Error).message;
      paint();
    }
  });

  const kind = (own: boolean, title: string, words: string) =>
    html`<label class="option">
      <input type="radio" name="kind" .checked=${own === individuals} @change=${() => ((individuals = own), paint())} />
      <span><b>${title}</b><br /><small>${words}</small></span>
    </label>`;

  const people = (): TemplateResult =>
    html`<p class="caution">
        A 3D face identifies a person, even without a name, and guests can copy whatever they see. Share faces only with
        those who may see these patients.
      </p>
      <fieldset ?hidden=${!choices.columns.length}>
        <legend>Columns that guests see</legend>
        <div class="row">${choices.columns.map((name) => box("columns", name))}</div>
        <small>Z-scores and signs need age and sex.</small>
      </fieldset>
      ${choices.pictures ? box("pictures", "Photographs, and the colour of scans") : nothing}`;

  const real = (): TemplateResult =>
    html`<fieldset>
        <legend>Guests see</legend>
        ${kind(true, "Every face", "With pseudonyms in place of ids, and no file or study names.")}
        ${kind(false, "Group means only", "Means of five people or more, in this analysis alone.")}
      </fieldset>
      ${individuals ? people() : nothing} ${box("lessons", "My lessons and notes, as written, with pseudonyms for ids")}`;

  function paint(): void {
    sheet.show(
      html`<form @submit=${make}>
        <p>Anyone on your network who has the link opens this view. They can explore this study, and change nothing.</p>
        ${choices.demo ? html`<p class="quiet">The demo's faces are synthetic, so guests see all of it, and your lessons on it.</p>` : real()}
        ${problem(fault)}
        <div class="row last">
          <label class="field"
            ><span>Ends after</span>
            <select name="hours">
              ${HOURS.map(([hours, text]) => html`<option value=${hours} ?selected=${hours === 8}>${text}</option>`)}
            </select></label
          >
          <button class="primary">Make a link</button>
        </div>
      </form>`,
    );
  }

  try {
    choices = await send("GET", `/api/owner/share/choices?${encode(state, ["study"])}`);
    paint();
  } catch (error) {
    sheet.show(html`${problem((error as Error).message)}`);
  }
}

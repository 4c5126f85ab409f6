// What the Share dialog and the Teach page both need.

import { html, nothing, render, type TemplateResult } from "lit-html";
import { encode, type State } from "../state";
import { request } from "../wire";

export type View = Record<string, string>;

export const viewOf = (state: State): View => Object.fromEntries(encode(state));

export const isGuest = () => document.querySelector("header[data-guest]") !== null;

export async function send<T>(method: string, url: string, body?: object): Promise<T> {
  const init = { method, headers: { "Content-Type": "application/json" }, body: body && JSON.stringify(body) };
  return (await request(url, init)).json();
}

export const problem = (text: string) => (text ? html`<p class="caution" role="alert">${text}</p>` : nothing);

export function headerButton(label: string, press: () => void): HTMLButtonElement {
  const button = Object.assign(document.createElement("button"), { className: "tool", textContent: label });
  button.addEventListener("click", press);
  document.getElementById("header-tools")!.append(button);
  return button;
}

/** A modal dialog that leaves the document when it is closed. */
export class Sheet {
  private element = Object.assign(document.createElement("dialog"), { className: "sheet", role: "dialog" });

  constructor(private title: string) {
    this.element.ariaLabel = title;
    this.element.addEventListener("close", () => this.element.remove());
    document.body.append(this.element);
    this.show(html`<p class="quiet">One moment…</p>`);
    this.element.showModal();
  }

  show(content: TemplateResult): void {
    render(
      html`<div class="heading">
          <h2>${this.title}</h2>
          <button @click=${() => this.close()}>Close</button>
        </div>
        ${content}`,
      this.element,
    );
  }

  focus(selector: string): void {
    this.element.querySelector<HTMLElement>(selector)?.focus();
  }

  close(): void {
    this.element.close();
  }
}

/** For a form's `submit`. The form cannot be sent again until the work is done. */
export const submitted = (work: (data: FormData) => Promise<unknown>) => async (event: SubmitEvent) => {
  event.preventDefault();
  const form = event.target as HTMLFormElement;
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  await work(new FormData(form)).finally(() => (form.ariaBusy = "false"));
};

// What stands beside the face during a round: a question, its feedback, and the teacher's tally.

import { html, nothing, type TemplateResult } from "lit-html";
import { segments } from "../controls";
import { bar, link } from "../learn/words";
import type { Question, Round, Solution, Tally } from "./answers";

const VIEWS: Record<string, string> = {
  callipers: "Callipers",
  heatmap: "Heatmap",
  caricature: "Caricature",
  question: "As asked",
};

const tickOrCross = (right: boolean) =>
  html`<span role="img" class=${right ? "right" : "wrong"} aria-label=${right ? "Right" : "Wrong"}
    >${right ? "✓" : "✗"}</span
  >`;

const heading = ({ prompt, hint, caption }: Question) =>
  html`<h2 tabindex="-1">${prompt}</h2>
    <p>${hint}</p>
    <p class="quiet">${caption}</p>`;

export function revealTabs(solution: Solution | undefined, show: string, change: (show: string) => void) {
  const views = (solution?.views ?? []).map((view): [string, string] => [view, VIEWS[view]]);
  return views.length ? segments("Explanation", views, show, change) : nothing;
}

export function questionCard(round: Round, answer: (key: string) => void): TemplateResult {
  const { question, feedback, done, length, shared } = round;
  const option = ({ key, label }: Question["choices"][number], at: number) => {
    const marked = feedback && [feedback.answer, feedback.given].includes(key);
    const right = key === feedback?.answer;
    return html`<button
      class=${marked ? (right ? "right" : "wrong") : ""}
      ?disabled=${Boolean(feedback)}
      @click=${() => answer(key)}
    >
      ${marked ? tickOrCross(right) : html`<kbd>${at + 1}</kbd>`} <span>${label}</span>
    </button>`;
  };
  return html`<p class="quiet count">
      <span>${shared ? "Class round, question" : "Question"} ${done.length + (feedback ? 0 : 1)} of ${length}</span>
      <span>${done.map(({ correct }) => tickOrCross(correct))}</span>
    </p>
    ${heading(question!)}
    <div class="choices">${question!.choices.map(option)}</div>`;
}

export function feedbackCard({ feedback, question, done, length }: Round, turn: unknown, next: () => void) {
  const { correct, verdict, sentence, gallery } = feedback!;
  return html`<p class="verdict ${correct ? "right" : "wrong"}" role="status">${verdict}</p>
    ${sentence && question!.kind !== "landmark" ? html`<p>${sentence}</p>` : nothing} ${turn}
    <button class="primary next" @click=${next}>
      ${done.length < length ? "Next question" : "Finish"} <kbd>Enter</kbd>
    </button>
    <p class="links">${gallery.map(({ hpo, name }) => link(hpo, `${name} in the gallery`))}</p>`;
}

export function recap({ done }: Round): TemplateResult {
  return html`<div class="recap">
    <h2 tabindex="-1">${done.filter(({ correct }) => correct).length} of ${done.length} right</h2>
    <ol>
      ${done.map(({ correct, label, note }) => html`<li>${tickOrCross(correct)} ${label} <small>${note}</small></li>`)}
    </ol>
  </div>`;
}

/** It may be on a projector, so the answer is shown only when the teacher asks. */
export function tallyCard(tally: Tally, place: number, revealed: boolean, go: (place: number) => void) {
  const { question, solution, answered, right, tally: votes, medianError } = tally.questions[place];
  const numbers = tally.questions.map((_, at): [number, string] => [at, String(at + 1)]);
  const bars = question.choices.map(({ key, label }, at) =>
    bar(
      html`${revealed && key === solution.answer ? tickOrCross(true) : nothing} ${label}`,
      votes[at] / Math.max(answered, 1),
      String(votes[at]),
    ),
  );
  const barred = `${tally.barred} could not join. These questions need a link with ${["the whole study", ...tally.columns].join(", ")}.`;
  return html`<p class="quiet" role="status">Class round: ${tally.joined} joined, ${tally.finished} finished</p>
    ${tally.joined ? nothing : html`<p class="caution">Give the class a link with Share. They join from their Practice page.</p>`}
    ${tally.barred ? html`<p class="caution">${barred}</p>` : nothing} ${segments("Question", numbers, place, go)}
    ${heading(question)}
    <ul class="bars tally">
      ${bars}
    </ul>
    <p class="answered">
      ${answered} answered${revealed || medianError !== null ? `, ${right} rightly` : ""}.
      ${medianError === null ? "" : `The median error is ${medianError.toFixed(1)} mm.`}
    </p>
    ${revealed && question.kind !== "landmark" ? html`<p>${solution.sentence}</p>` : nothing}`;
}

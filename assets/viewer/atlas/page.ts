// The atlas page: it keeps the scatter, the stage and the notes in step with one state.

import { html, nothing, render, type TemplateResult } from "lit-html";
import { segments, tick } from "../controls";
import { NO_WEBGL, presets } from "../hosts";
import type { Stage } from "../stage/stage";
import { DEFAULTS, encode, type Field, SETTINGS, type State, type Store } from "../state";
import { type Context, parsePick, pickedRow, REGION_NAMES, type Showing, type View } from "./context";
import { type Attempt, patientTools, saveMenu } from "./files";
import { map } from "./map";
import { selectionNotes } from "./notes";
import { Scatter } from "./scatter";
import type { Atlas, Source, Verdict } from "./source";
import { caricature } from "./views/caricature";
import { clusters } from "./views/clusters";
import { face, plane, planeWeights } from "./views/face";
import { heatmap } from "./views/heatmap";
import { variation } from "./views/variation";

const VIEWS: Record<string, View> = { face, clusters, variation, caricature, heatmap };
/** These only blend what is already on the stage. */
const SLIDERS: Field[] = ["morph", "sd", "strength", "playing", "camera"];
const LOOP_MS = 4000;

const part = (id: string) => document.getElementById(id)!;

export class AtlasPage {
  private source!: Source;
  private atlas?: Atlas;
  private verdict?: Verdict;
  private showing?: Showing;
  private words?: (context: Context) => TemplateResult;
  private problem = "";
  private turn = 0;
  private animation = 0;
  private tasks = 0;
  private pointer?: [number, number];
  private roaming?: Promise<unknown>;
  private host = Object.assign(document.createElement("div"), { className: "stage-host" });
  private scatter = new Scatter((at) => this.roam(at));

  constructor(
    private store: Store,
    private stage: Stage | undefined,
    private open: (settings: URLSearchParams) => Source,
  ) {
    store.subscribe((changed) => this.changed(changed));
    addEventListener("keydown", (event) => this.step(event));
    new MutationObserver(() => this.changed(["colour"])).observe(document.documentElement, { attributes: true });
    this.changed(["page"]);
  }

  private get context(): Context {
    return { state: this.store.state, set: (change) => this.set(change), source: this.source, atlas: this.atlas! };
  }

  private get view(): View {
    return VIEWS[Object.hasOwn(VIEWS, this.store.state.view) ? this.store.state.view : "face"];
  }

  private set(change: Partial<State>): void {
    const next = { ...this.store.state, ...change };
    // Clusters, lassos and points mean something else once the analysis changes; people do not.
    const reanalysed = SETTINGS.some((field) => next[field] !== this.store.state[field]);
    for (const field of ["pick", "from"] as const)
      if (reanalysed && !["subject", "new"].includes(parsePick(next[field])[0])) next[field] = "mean";
    // The average against itself shows nothing, so these views open on the smallest cluster.
    const needsTwo = change.view === "caricature" || (change.view === "heatmap" && next.from === "mean");
    if (needsTwo && next.pick === "mean") next.pick = `cluster:${this.atlas!.clusters.length}`;
    this.store.set(next);
  }

  private changed(fields: Field[]): void {
    const { state } = this.store;
    part("atlas").hidden = state.page !== "atlas";
    if (state.page !== "atlas") return void (this.turn++, cancelAnimationFrame(this.animation));
    // Another page may have changed the study.
    if (fields.some((field) => field === "page" || SETTINGS.includes(field))) this.reopen();
    if (!fields.every((field) => SLIDERS.includes(field))) return void this.refresh();
    if (!this.atlas) return;
    if (fields.some((field) => field !== "camera")) (this.pose(), void this.scatter.update(this.context));
    this.paintViewer();
  }

  private reopen(): void {
    this.source = this.open(encode(this.store.state, SETTINGS));
    this.verdict = undefined;
  }

  /** The face is drawn first; the scatter and the words follow. A later change overtakes an earlier one. */
  private async refresh(): Promise<void> {
    const turn = ++this.turn;
    const current = () => turn === this.turn;
    const { source } = this;
    part("atlas").ariaBusy = "true";
    this.problem = "";
    try {
      const atlas = await source.get("atlas", {});
      if (!current()) return;
      this.atlas = atlas;
      if (this.repair(atlas)) return;
    } catch (error) {
      if (current()) this.fail(error);
      return;
    }
    const { context } = this;
    const { pick } = context.state;
    const fault = (error: Error) => void (current() && (this.problem = error.message));
    if (!this.host.isConnected) this.paint();
    const showing = await this.view.show(context).catch(fault);
    if (!current()) return;
    this.showing = showing;
    this.present();
    this.paint();
    const words = Promise.all([source.get("face", { pick }), source.get("notes", { pick })]).catch(fault);
    await this.scatter.update(context).catch(fault);
    const found = await words;
    if (!current()) return;
    this.words = found && ((now) => selectionNotes(now, found[0].label, found[1]));
    this.paint();
    part("atlas").ariaBusy = "false";
    const verdict = await source.get("verdict", {}).catch(fault);
    if (source === this.source && !this.verdict) ((this.verdict = verdict), this.paint());
  }

  /** Drop what a link or an earlier analysis asks for and this atlas does not have. True if anything was. */
  private repair(atlas: Atlas): boolean {
    const { state } = this.store;
    const change: Partial<State> = {};
    for (const field of ["x", "y", "z", "pc"] as const)
      if (!atlas.percent[state[field] - 1] && state[field] !== Math.min(DEFAULTS[field], atlas.percent.length))
        change[field] = Math.min(DEFAULTS[field], atlas.percent.length);
    for (const field of ["pick", "from"] as const) {
      const [kind, id] = parsePick(state[field]);
      if ((kind === "subject" && !atlas.ids.includes(id)) || (kind === "new" && !atlas.patients.includes(id)))
        change[field] = "mean";
    }
    this.store.set(change, false);
    return Object.keys(change).length > 0;
  }

  private present(): void {
    const { stage, showing } = this;
    this.roaming = undefined;
    if (!stage) return;
    stage.enter(this.host);
    stage.onPick = ({ panel }) => showing?.onPanel?.(panel);
    stage.show(showing?.scene ?? { panels: [], crop: "all" }, showing?.weights?.(this.store.state));
    this.play();
  }

  private pose(): void {
    if (this.showing?.weights) this.stage?.blend(this.showing.weights(this.store.state));
    this.play();
  }

  private play(): void {
    cancelAnimationFrame(this.animation);
    const { state } = this.store;
    const { loop, weights } = this.showing ?? {};
    this.scatter.mark(state.sd);
    if (!loop || !weights || state.view !== "variation" || !state.playing || state.page !== "atlas") return;
    const start = performance.now();
    const frame = () => {
      const now = { ...state, ...loop(((performance.now() - start) / LOOP_MS) % 1) };
      if (!this.tasks) this.stage?.blend(weights(now));
      this.scatter.mark(now.sd);
      const slider = part("viewer").querySelector<HTMLInputElement>("input[type=range]:not(:active)");
      if (slider) slider.valueAsNumber = now.sd;
      this.animation = requestAnimationFrame(frame);
    };
    this.animation = requestAnimationFrame(frame);
  }

  private roam(at?: [number, number]): void {
    this.pointer = at;
    if (this.view !== face) return;
    if (!at) return this.present();
    const mine: Promise<unknown> = (this.roaming ??= plane(this.context).then(({ scene }) => {
      if (this.roaming === mine) this.stage?.show(scene);
    }));
    mine
      .then(() => this.roaming === mine && this.pointer && this.stage?.blend(planeWeights(...this.pointer)))
      .catch(() => {});
  }

  /** The arrow keys step through the subjects, unless something else has a use for them. */
  private step(event: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const taken =
      event.defaultPrevented ||
      event.altKey ||
      (event.target as Element).closest("input, select, textarea, [role=grid], [role=dialog]");
    if (by && !taken && this.atlas?.ids.length && this.store.state.page === "atlas") this.move(by);
  }

  private move(by: number): void {
    const [{ ids }, row] = [this.atlas!, pickedRow(this.context)];
    this.set({ pick: `subject:${ids.at(row < 0 ? Math.min(by, 0) : (row + by) % ids.length)}` });
  }

  private attempt: Attempt = async (task) => {
    this.tasks++;
    this.problem = "";
    part("atlas").ariaBusy = "true";
    await task().catch((error: Error) => (this.problem = error.message));
    this.tasks--;
    part("atlas").ariaBusy = "false";
    this.pose();
    this.paint();
  };

  private fail(error: unknown): void {
    cancelAnimationFrame(this.animation);
    this.atlas = undefined;
    const { study } = this.store.state;
    const custom = SETTINGS.some((field) => field !== "study" && this.store.state[field] !== DEFAULTS[field]);
    const message = html`<div class="problem" role="alert">
      <p>${(error as Error).message}</p>
      ${custom ? html`<button @click=${() => this.store.set({ ...DEFAULTS, study })}>Reset the filter and settings</button>` : nothing}
      <button class="owner" @click=${() => this.store.set({ page: "data" })}>Go to the Data page</button>
    </div>`;
    render(message, part("viewer"));
    for (const id of ["map", "notes"]) render(nothing, part(id));
    part("atlas").ariaBusy = "false";
  }

  private paint(): void {
    if (!this.atlas) return;
    const { context } = this;
    const placed = ([id]: string[]) => {
      this.reopen();
      this.set({ pick: id === undefined ? "mean" : `new:${id}` });
      void this.refresh();
    };
    render(map(context, this.scatter, this.verdict, patientTools(context, this.attempt, placed)), part("map"));
    const selection = ["clusters", "variation"].includes(context.state.view) ? nothing : this.words?.(context);
    render(html`${this.showing?.notes}${selection}`, part("notes"));
    this.paintViewer();
  }

  private paintViewer(): void {
    const { context, stage } = this;
    const { state, set, atlas } = context;
    const views = Object.entries(VIEWS).map(([name, { title }]): [string, string] => [name, title]);
    const alone: [boolean, string][] = [
      [false, `${REGION_NAMES[atlas.region]} alone`],
      [true, "In the face"],
    ];
    const template = html`<div class="row tabs">
        ${segments("View", views, state.view, (view) => set({ view }))}
        <span class="steps" ?hidden=${!atlas.ids.length}>
          <button aria-label="Previous subject" title="Previous subject (←)" @click=${() => this.move(-1)}>‹</button>
          <button aria-label="Next subject" title="Next subject (→)" @click=${() => this.move(1)}>›</button>
        </span>
        ${saveMenu(context, stage, this.showing, this.attempt)}
      </div>
      <div class="theatre">
        ${this.host}
        ${this.problem || !stage ? html`<p class="problem" role="alert">${this.problem || NO_WEBGL}</p>` : nothing}
      </div>
      <div class="row">
        ${presets(this.store)}
        ${atlas.region === "all" ? nothing : segments("Extent", alone, state.whole, (whole) => set({ whole }))}
        ${atlas.surface ? tick("Landmarks", state.marks, (marks) => set({ marks })) : nothing}
      </div>
      <div class="row own">${this.view.controls(context)}</div>`;
    render(template, part("viewer"));
  }
}

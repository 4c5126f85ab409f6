// Placing a point on the face: by click or touch, or a step at a time by the arrow keys.

import { html, type TemplateResult } from "lit-html";
import { Raycaster, Vector3 } from "three";
import type { Stage } from "../stage/stage";

/** In mm, and with Shift held. */
const STEP = 0.5;
const STRIDE = 5;
const WAYS: Record<string, [x: number, y: number, arrow: string]> = {
  ArrowLeft: [-1, 0, "←"],
  ArrowUp: [0, 1, "↑"],
  ArrowDown: [0, -1, "↓"],
  ArrowRight: [1, 0, "→"],
};

export class Drill {
  point?: Vector3;

  constructor(
    private stage: Stage | undefined,
    private moved: () => void,
  ) {}

  /** Call whenever the question's face has been put on the stage. */
  begin(): void {
    this.point = undefined;
    if (this.stage) this.stage.onPick = ({ hit }) => hit && this.place(hit.point);
  }

  /** True if the key was an arrow. */
  press({ key, shiftKey }: { key: string; shiftKey: boolean }): boolean {
    const figure = this.stage?.figures[0]?.[0];
    if (!figure || !Object.hasOwn(WAYS, key)) return false;
    const { camera, towardViewer } = this.stage!.orbit;
    const [x, y] = WAYS[key];
    const step = new Vector3(x, y, 0).applyQuaternion(camera.quaternion).multiplyScalar(shiftKey ? STRIDE : STEP);
    // The first press starts from the middle of the face.
    const from = this.point ? this.point.clone().add(figure.position).add(step) : new Vector3();
    const hit = figure.hit(new Raycaster(from.addScaledVector(towardViewer, 500), towardViewer.clone().negate()));
    if (hit) this.place(hit.point);
    return true;
  }

  controls(confirm: () => void): TemplateResult {
    const button = ([key, [, , arrow]]: [string, [number, number, string]]) =>
      html`<button aria-label="Move ${key.slice(5).toLowerCase()}" @click=${() => this.press({ key, shiftKey: false })}>
        ${arrow}
      </button>`;
    return html`<p class="quiet">
        Click or tap the face, then adjust. The arrow keys move the point ${STEP} mm, or ${STRIDE} mm with Shift. Scroll
        or pinch to zoom.
      </p>
      <div class="row nudge">${Object.entries(WAYS).map(button)}</div>
      <button class="primary" ?disabled=${!this.point} @click=${confirm}>Check this point <kbd>Enter</kbd></button>`;
  }

  private place(point: Vector3): void {
    const stage = this.stage!;
    const [{ layers }] = stage.scene.panels;
    const callipers = [{ points: new Float32Array(point.toArray()), label: "" }];
    this.point = point;
    stage.show({ ...stage.scene, panels: [{ layers: [{ ...layers[0], callipers }] }] });
    this.moved();
  }
}

import type { Now, RunView } from "../view.ts";
import { button, html } from "./dom.ts";
import { drawArm, drawPicture } from "./pictures.ts";
import { stages } from "./player.ts";

const NOW_MS = 120;
const VIEW_MS = 2000;

export function livePanel(onView: (view: RunView) => void): HTMLElement {
  const status = html("span", { role: "status" });
  const body = html("div", { class: "pair" });
  const lost = (): void => {
    status.textContent = "No answer from the run. It may have ended; check its terminal.";
  };
  const stop = button("Stop the run", () => void fetch("stop", { method: "POST" }).catch(lost), {
    class: "stop",
  });
  let [viewedAt, viewed] = [0, -1];
  const poll = async (): Promise<void> => {
    try {
      const now: Now = await (await fetch("now")).json();
      status.textContent = now.status;
      body.replaceChildren(
        html("div", {}, now.picture && drawPicture(now.picture)),
        html("div", {}, now.arm && drawArm(now.arm), stages(now.reply)),
      );
      if (now.episodesDone !== viewed && (now.hasEnded || performance.now() - viewedAt > VIEW_MS)) {
        [viewedAt, viewed] = [performance.now(), now.episodesDone];
        onView(await (await fetch("view")).json());
      }
      stop.disabled = now.hasEnded;
    } catch {
      if (!stop.disabled) lost();
    }
    if (!stop.disabled) setTimeout(() => void poll(), NOW_MS);
  };
  void poll();
  return html("section", { class: "live" }, html("div", { class: "controls" }, stop, status), body);
}

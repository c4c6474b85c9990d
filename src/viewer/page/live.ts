/** The top of a live page: Stop, what the run is doing, and one moment of it. */
import type { Point } from "../../core/cell.ts";
import type { LastWord, MomentView, Now, RunView } from "../view.ts";
import { type CellView, type OpenCell, tipInWords, tipOf } from "./cell/pose.ts";
import { button, html, refill, setText } from "./dom.ts";
import { drawPicture } from "./pictures.ts";
import { showStages } from "./stages.ts";

const NOW_MS = 100;
const VIEW_MS = 2000;
/** A run that is silent for this long is said to be so. */
const PATIENCE_MS = 1000;
const PATH_POINTS = 3000;
const SILENT = "No answer from the run, so what is shown here is old. Check its terminal.";
const NOT_STOPPED =
  "The stop has not got through. Press Ctrl-C in the run's terminal, or the emergency stop.";

async function ask<Answer>(path: string): Promise<Answer> {
  const response = await fetch(path);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Calls `onLate` once `work` has failed or is slow. Undefined is a failure. */
async function watching<Result>(work: Promise<Result>, onLate: () => void): Promise<Result | void> {
  const timer = setTimeout(onLate, PATIENCE_MS);
  return work.catch(onLate).finally(() => clearTimeout(timer));
}

/** Gives a function that calls `draw` only with a value that differs from the last. */
function onChange<Value>(draw: (value: Value) => void): (value: Value) => void {
  let last: string | undefined;
  return (value) => {
    const key = JSON.stringify([value]);
    if (key !== last) draw(value);
    last = key;
  };
}

function momentPanel(
  { cell: shape }: RunView,
  openCell: OpenCell,
): { element: HTMLElement; show: (moment: MomentView | undefined) => void } {
  const [label, board, tipWords] = [html("h2"), html("div"), html("p", { class: "note tip" })];
  const cell: CellView | undefined = shape && openCell(shape);
  const replies = ["reply", "next"].map((name) => {
    const [heading, list] = [html("h3"), html("dl", { class: "stages" })];
    return { heading, list, element: html("div", { class: name }, heading, list) };
  });
  const arm = cell && html("figure", {}, cell.element, tipWords);
  const element = html(
    "div",
    { class: "moment", hidden: "" },
    label,
    html("div", { class: "pair" }, board, arm, ...replies.map((reply) => reply.element)),
  );
  let path: Point[] = [];
  const startEpisode = onChange<unknown>(() => (path = []));
  const drawBoard = onChange<Pick<MomentView, "picture" | "trail">>(({ picture, trail }) =>
    refill(board, picture && drawPicture(picture, trail)),
  );
  const drawCell = onChange<MomentView["cell"]>((state) => {
    if (!shape || !state) return;
    const tip = tipOf(shape, state.joints);
    path = [...path.slice(-PATH_POINTS), tip];
    cell?.draw(state, path);
    setText(tipWords, tipInWords(tip));
  });
  const show = (moment: MomentView | undefined): void => {
    element.hidden = !moment;
    if (!moment) return;
    const { episode, step, doing, picture, trail, reply, nextReply } = moment;
    setText(label, `Episode ${episode}, step ${step}: ${doing}`);
    startEpisode(episode);
    drawBoard({ picture, trail });
    drawCell(moment.cell);
    for (const [ahead, { heading, list, element: part }] of replies.entries()) {
      const text = ahead ? nextReply : reply;
      part.hidden = text === "";
      setText(heading, `${ahead ? "Thinking ahead: the" : "The"} reply for step ${step + ahead}`);
      showStages(list, text);
    }
  };
  return { element, show };
}

export function livePanel(
  first: RunView,
  openCell: OpenCell,
  onView: (view: RunView) => void,
): HTMLElement[] {
  const [status, alarm] = [html("b", { role: "status" }), html("p", { role: "alert" })];
  const [progress, notices] = [html("span", { class: "note progress" }), html("div")];
  const moment = momentPanel(first, openCell);
  let hasEnded = false;
  const sendStop = async (): Promise<void> => {
    const sent = fetch("stop", { method: "POST" });
    const warn = (): void => setText(alarm, hasEnded ? "" : NOT_STOPPED);
    const response = await watching(sent, warn);
    if (response?.ok) setText(alarm, "");
    else warn();
  };
  const stop = button("Stop the run", () => void sendStop(), { class: "stop" });
  const showNotices = onChange<readonly string[]>((lines) =>
    refill(notices, ...lines.map((line) => html("p", { class: "notice" }, line))),
  );
  const show = (now: Now): void => {
    if (hasEnded) return;
    setText(status, now.status);
    setText(progress, `${now.progress}. ${now.timing}`);
    showNotices(now.notices);
    moment.show(now.moment);
  };
  const finish = ({ now, view }: LastWord): void => {
    show(now);
    hasEnded = stop.disabled = true;
    setText(alarm, "");
    onView(view);
  };
  let [viewedAt, version] = [-Infinity, ""];
  const answerTo = <Answer>(path: string): Promise<Answer | void> =>
    watching(ask<Answer>(path), () => hasEnded || setText(status, SILENT));
  const poll = async (): Promise<void> => {
    const now = await answerTo<Now>("now");
    if (now) show(now);
    if (now && now.version !== version && performance.now() - viewedAt > VIEW_MS) {
      const view = await answerTo<RunView>("view");
      [viewedAt, version] = [performance.now(), now.version];
      if (view && !hasEnded) onView(view);
    }
    if (!hasEnded) setTimeout(() => void poll(), NOW_MS);
  };
  void poll();
  ask<LastWord>("end").then(finish, () => {});
  const bar = html("div", { class: "controls" }, stop, status, progress);
  return [
    html("div", { class: "bar" }, bar, alarm),
    html("section", { class: "live" }, notices, moment.element),
  ];
}

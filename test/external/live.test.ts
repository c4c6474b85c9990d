import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readMazeWorkcell } from "../../src/tasks/maze/arm/table.ts";
import { eventually } from "../support/broker.ts";
import { useBrowser } from "../support/browser.ts";
import { readJson, readLines, scratch, scratchFile, startSoda } from "../support/files.ts";
import { serve } from "../support/http.ts";

const { visit } = useBrowser();
const PATIENT = { timeout: 90_000 };

async function watch(...args: string[]) {
  const out = scratch();
  const started = startSoda([...args, "--watch", "--out", out]);
  await eventually(() => expect(started.output.stderr).toMatch(/Watch it at \S+\n/));
  return { ...started, out, url: /Watch it at (\S+)/.exec(started.output.stderr)![1] };
}

/** Keeps what the page shows after each change, and the first element of a reply. */
function sampleMoments() {
  const part = (selector: string) => document.querySelector(`.moment ${selector}`);
  const samples: object[] = ((window as any).samples = []);
  const reply = (name: string) =>
    part(`.${name}:not([hidden])`) && {
      heading: part(`.${name} h3`)?.textContent,
      texts: [...document.querySelectorAll(`.${name} dd`)].map((one) => one.textContent),
    };
  new MutationObserver(() =>
    samples.push({
      label: part("h2")?.textContent,
      board: part("figure .board")?.getAttribute("aria-label"),
      tip: part(".tip")?.textContent,
      replies: [reply("reply"), reply("next")],
    }),
  ).observe(part("h2")!.parentElement!, { subtree: true, childList: true, characterData: true });
}

test("board, pose, label and reply are of one moment, and Stop says that the arm is halted", async () => {
  const { url, out, output, done } = await watch("maze", "--real-time", "--threads", "1");
  const other = await visit(await serve((_, response) => response.end("another site")));
  const answered = other.waitForResponse(`${url}stop`);
  await other.evaluate((to) => void fetch(to, { method: "POST", mode: "no-cors" }), `${url}stop`);
  expect((await answered).status()).toBe(403);
  expect((await fetch(new URL("/stop", url), { method: "POST" })).status).toBe(403);

  // Drawing in software would leave little time to sample in.
  const page = await visit(url.slice(0, -1), { webGl: false });
  await page.evaluate(sampleMoments);
  await page.waitForSelector(
    ".moment h2:text-matches('Episode [1-9], step [1-9].*carrying')",
    PATIENT,
  );
  await page.click("text=Stop the run");
  expect((await done).status).toBe(130);
  await page.waitForSelector("[role=status]:text('Stopped, the arm is halted')");
  expect(await page.textContent(".live")).toMatch(/soda resume .*report\.html/);
  expect(await page.locator("text=✕ >> xpath=self::*[name()='text']").count()).toBe(0);
  expect(readJson(out, "summary.json").status).toBe("aborted");
  expect(output.stderr).toContain("stopped by the live page");
  expect(existsSync(join(out, "report.html"))).toBe(true);

  const steps = readLines(out, "steps.jsonl");
  const stepAt = (episode: number, step: number) =>
    steps.find((row) => row.episode === episode && row.step === step);
  const numbers = (text: string) => text.match(/-?\d+/g)!.map(Number) as [number, number, number];
  const workcell = readMazeWorkcell("ur5e-sim");
  const seen = { poses: 0, ahead: 0 };
  for (const { label, board, tip, replies } of await page.evaluate<any[]>("samples")) {
    const [episode, step] = numbers(label);
    const stored = stepAt(episode, step);
    if (!stored) continue;
    expect(numbers(board), label).toEqual(stored.state.arm);
    for (const [ahead, reply] of replies.entries()) {
      if (!reply) continue;
      expect(reply.heading).toMatch(
        `${ahead ? "ahead: the" : "The"} reply for step ${step + ahead}`,
      );
      const written = stepAt(episode, step + ahead)?.reply;
      // The last may be a stage's heading, half written.
      if (written) for (const text of reply.texts.slice(0, -1)) expect(written).toContain(text);
      seen.ahead += ahead;
    }
    if (!/deciding|carrying/.test(label)) continue;
    const action = /carrying out (.*)/.exec(label)?.[1];
    if (action) expect(action).toBe(stored.action ?? stored.attempted);
    const cell = workcell.cellUnder(numbers(tip).map((mm) => mm / 1000) as any);
    expect([stored.state.arm, action && numbers(action)], label).toContainEqual(cell);
    seen.poses += 1;
  }
  expect(Math.min(seen.poses, seen.ahead)).toBeGreaterThan(5);
});

test("a sweep has one address, and a page says so when its run does not answer", async () => {
  const map = scratchFile("m.txt", "AOT");
  const plan = `command: maze\nmap: ${map}\npolicy: solver\nrealTime: true\nspeed: [1, 0.05]\n`;
  const { url, child, done } = await watch("launch", scratchFile("s.yaml", plan));
  const page = await visit(url, { webGl: false });
  await page.waitForSelector(".progress:text-matches('^2-')", PATIENT);
  child.kill("SIGSTOP");
  await page.waitForSelector("[role=status]:text('No answer')");
  await page.click("text=Stop the run");
  await page.waitForSelector("[role=alert]:text('has not got through')");
  child.kill("SIGCONT");
  expect((await done).status).toBe(130);
  await page.waitForSelector("[role=status]:text('Stopped')");
  expect(await page.textContent("[role=alert]")).toBe("");
});

// The player and its timeline. A file that the browser cannot play is played in short converted stretches.
import { $, address, clock, fetched, make } from "./shared.js";

const player = $("player");
let facts = null;
let stretch = null; // The part of the file that is loaded, when it is converted.
let loads = 0; // Counts that tell a reply which is no longer wanted.
let turn = 0;

let onStatus = () => {};
export const reportTo = (report) => (onStatus = report);

export async function load(video) {
  const own = ++loads;
  if (facts?.video === video) return;
  const loaded = video && (await (await fetched(address("facts", { video }))).json());
  if (own !== loads) return;
  turn++;
  facts = loaded;
  stretch = null;
  $("marks").replaceChildren();
  player.poster = facts?.width ? address("frame", { video, at: Math.min(1, facts.duration / 2) }) : "";
  if (facts?.playable) player.src = address("media", { video });
  else player.removeAttribute("src");
  player.load();
  showTime();
}

// So that the player's own button works on a file that must be converted.
export const cue = async () => facts && !facts.playable && !stretch && (await convert(0, () => {}));

export async function play(video, time) {
  await load(video);
  if (facts?.video !== video) return;
  if (facts.playable) player.currentTime = time;
  else if (stretch && stretch.start <= time && time < stretch.end) player.currentTime = time - stretch.start;
  else await convert(time);
  await player.play().catch(() => {}); // A newer request, or a file that turns out not to play, ends this one.
}

async function convert(start, report = onStatus) {
  const own = ++turn;
  report("Converting this part for the browser.");
  const reply = await fetched(address("excerpt", { video: facts.video, start }));
  const blob = await reply.blob();
  if (own !== turn) return;
  URL.revokeObjectURL(player.src);
  stretch = { start, end: Number(reply.headers.get("x-end")) };
  player.src = URL.createObjectURL(blob);
  report(`Playing a converted part, ${clock(stretch.start)}-${clock(stretch.end)}.`);
}

export function mark(video, spans, kind) {
  if (facts?.video !== video) return;
  for (const { start, end } of spans) {
    const bar = make("div", { className: kind, title: `${clock(start)}-${clock(end)}` });
    Object.assign(bar.style, { left: share(start), width: share(end - start) });
    $("marks").append(bar);
  }
}

const share = (seconds) => `${(100 * seconds) / facts.duration}%`;
const now = () => (stretch?.start ?? 0) + player.currentTime;

function showTime() {
  $("head").style.left = facts ? share(now()) : "0";
  $("time").textContent = facts ? `${clock(now())} of ${clock(facts.duration)}` : "";
}

player.ontimeupdate = showTime;
player.onended = () => stretch && stretch.end < facts.duration && play(facts.video, stretch.end);
player.onerror = () => {
  if (!facts?.playable) return;
  facts.playable = false;
  cue();
};
$("timeline").onclick = ({ clientX, currentTarget }) => {
  const { left, width } = currentTarget.getBoundingClientRect();
  if (facts) play(facts.video, Math.min(0.999, Math.max(0, (clientX - left) / width)) * facts.duration);
};

// Picking a video, following the work on it, and showing answers.
import { cue, load, mark, play, reportTo } from "./player.js";
import { $, address, clock, fetched, make } from "./shared.js";

let work = new AbortController();

function status(text, failed = false) {
  Object.assign($("status"), { textContent: text, className: failed ? "error" : "" });
}

// The result of a route that streams its progress. Beginning other work ends it.
async function follow(url, body) {
  work.abort();
  work = new AbortController();
  const reply = await fetched(url, { method: "POST", body, signal: work.signal });
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  try {
    for (let chunk; !(chunk = await reader.read()).done; ) {
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop();
      for (const { progress, news, error, result } of lines.map((line) => JSON.parse(line))) {
        if (error) throw new Error(error);
        if (result !== undefined) return result;
        await (news ? tell(news) : advance(progress));
      }
    }
  } finally {
    $("progress").hidden = true;
  }
  throw new Error("The server stopped. Its terminal says why.");
}

function advance(share) {
  Object.assign($("progress"), { value: share, hidden: share === 1 });
  status(`Indexing: ${Math.round(100 * share)}%`);
}

async function tell({ kind, text, video, spans }) {
  if (kind === "notice") {
    const said = [...$("notices").children].some((item) => item.textContent === text);
    return said || $("notices").append(make("li", {}, text));
  }
  status(text);
  await load(video);
  mark(video, spans, kind);
}

async function choose() {
  const [{ value: video, dataset }] = $("videos").selectedOptions;
  work.abort();
  $("ask").disabled = !video;
  $("notices").replaceChildren();
  await load(dataset.folder ? null : video || null);
  if (!video || video !== $("videos").value) return;
  status("Opening.");
  cue();
  await follow(address("index", { video }));
  status("Ready for a question.");
}

async function upload(file) {
  if (!file) return;
  status(`Copying ${file.name}.`);
  const { path } = await (await fetched(address("upload", { name: file.name }), { method: "POST", body: file })).json();
  $("videos").append(make("option", { value: path, selected: true }, file.name));
  await choose();
}

async function ask(event) {
  event.preventDefault();
  const typed = (id) => $(id).value.trim() || null;
  const options = $("options").value.split("\n").map((line) => line.trim()).filter(Boolean);
  const asked = { video: $("videos").value, question: $("question").value, start: typed("start"), end: typed("end") };
  $("marks").replaceChildren();
  status("Searching. The first question also loads the models.");
  const answer = await follow(address("ask"), JSON.stringify({ ...asked, options }));
  const citations = answer.evidence.length ? answer.evidence : answer.closest;
  if (citations.length) await load(answer.video);
  if (answer.status === "verified") mark(answer.video, citations, "cited");
  $("answers").prepend(card(answer, citations));
  status(citations.length ? "Click a citation to play it." : "");
}

function card(answer, citations) {
  const sure = `confidence ${answer.confidence.toFixed(2)}`;
  const verdict = {
    verified: `Verified, with ${sure}`,
    overview: "An overview",
    not_found: answer.best_guess ? `Unverified best guess: ${answer.best_guess} (${sure})` : "No evidence",
  }[answer.status];
  return make(
    "article",
    { className: answer.status },
    make("h2", {}, answer.question),
    make("p", { className: "answer" }, answer.answer ?? "Not found"),
    make("p", { className: "verdict" }, verdict),
    ...citations.map((held) => citation(answer.video, held)),
    make("small", {}, `${answer.note} Frames: ${answer.cost.frames}.`),
  );
}

function citation(video, { start, end, frames, speech, screen_text }) {
  const quote = (how, lines, between) => {
    const text = lines.map((line) => (line.speaker ? `${line.speaker}: ${line.text}` : line.text)).join(between);
    return text && make("span", {}, make("small", {}, how), text.length > 600 ? `${text.slice(0, 600)}…` : text);
  };
  return make(
    "button",
    { className: "citation", onclick: () => play(video, start) },
    make("b", {}, `▶ ${clock(start)}-${clock(end)} in ${video.split(/[\\/]/).slice(-2).join("/")}`),
    ...frames.map((at) => make("img", { src: address("frame", { video, at }), alt: `The frame at ${clock(at)}` })),
    quote("Said: ", speech, " "),
    quote("On screen: ", screen_text, " / "),
  );
}

reportTo(status);
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason.name !== "AbortError") status(event.reason.message, true);
});
$("videos").onchange = choose;
$("file").onchange = ({ target }) => upload(target.files[0]);
$("form").onsubmit = ask;
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name === "drop") upload(event.dataTransfer.files[0]);
  });
}

const { videos, more } = await (await fetched(address("videos"))).json();
for (const { path, name, videos: count } of videos) {
  const option = make("option", { value: path }, count > 1 ? `${name} (all ${count} videos)` : name);
  if (count > 1) option.dataset.folder = "yes";
  $("videos").append(option);
}
if (more) status(`${more} more are not listed. Serve a smaller folder with --root.`);
if (!videos.length) status("This folder has no video. Drop one here, or serve another with --root.");

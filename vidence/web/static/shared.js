// Text reaches the page only through `make`, as text nodes, so nothing from a video or a model becomes markup.
export const $ = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const address = (route, query = {}) => `api/${route}?${new URLSearchParams(query)}`;

export async function fetched(url, options) {
  const reply = await fetch(url, options);
  if (!reply.ok) throw new Error(await reply.text());
  return reply;
}

export function clock(time) {
  const [hours, minutes, seconds] = [time / 3600, (time / 60) % 60, time % 60].map(Math.floor);
  const padded = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(seconds)}`;
}

// Notices the cycles of other processes. It builds on desk.js.

const NEWS_SECONDS = 3;

// What a person is reading or deciding on must not move, so then they are offered the news instead.
function mayRedraw(news) {
  const inUse = "dialog[open], details[open], [data-item]:is(:hover, :focus-within), #page :is(input, select):focus";
  return "live" in news.dataset && !one(inUse);
}

function offer(news, what) {
  for (const line of news.children) line.hidden = line.dataset.about !== what;
}

async function lookForNews() {
  const news = one("#news");
  if (document.hidden) return;
  const answer = await fetch("/cycles/news").catch(() => null);
  const now = answer?.ok ? await answer.json() : null;
  if (!news.isConnected || isBusy()) return;
  if (!now) return offer(news, answer?.status === 401 ? "restart" : "silence");
  if (one("#progress") || now.listed === news.dataset.listed) return offer(news, null);
  if (mayRedraw(news)) return refresh();
  offer(news, now.ended && now.ended !== news.dataset.ended ? "cycle" : null);
}

async function keepLooking() {
  await lookForNews().catch(() => {}); // a lost connection is told of at the next look
  setTimeout(keepLooking, NEWS_SECONDS * 1000);
}

document.addEventListener("click", ({ target }) => target.closest("#news button") && refresh());
document.addEventListener("DOMContentLoaded", () => setTimeout(keepLooking, NEWS_SECONDS * 1000));

// Fills in a submission's tests as they are judged, and then shows its result.

const status = document.getElementById("status");
const count = document.getElementById("count");
const squares = new Map([...document.querySelectorAll("[data-test]")].map((s) => [s.dataset.test, s]));
const judged = new Set();
const events = new EventSource(`/api/submissions/${status.dataset.id}/events`);

function on(name, handle) {
  events.addEventListener(name, (event) => handle(JSON.parse(event.data)));
}

on("status", ({ status: state, stage }) => {
  const text = state === "queued" ? "in the queue" : (stage ?? "starting");
  status.textContent = `${text[0].toUpperCase()}${text.slice(1)}…`;
});

on("test", ({ name, verdict }) => {
  judged.add(name);
  if (count) count.textContent = `${judged.size} / ${count.dataset.total}`;
  const square = squares.get(name);
  if (square) square.className = square.textContent = verdict;
});

on("done", () => {
  events.close();
  location.reload();
});

events.onerror = () => {
  if (events.readyState === EventSource.CLOSED) location.reload(); // a new server, with a new token
  else status.textContent = "Waiting for the server…";
};

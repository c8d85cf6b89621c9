// The problem's page: copying samples, keeping a draft, submitting, and running on one's own input.

const form = document.getElementById("solution");
const refusal = document.getElementById("refusal");
const { language, file, source, input, run } = form.elements;
const draftKey = `draft:${form.dataset.problem}`;
const endingsOf = (option) => option.dataset.endings.split(" ").filter(Boolean);
const endingOf = (name) => name.slice(name.lastIndexOf("."));
let filename = "";

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function chooseLanguage(isWanted) {
  const option = [...language.options].find(isWanted);
  if (option) language.value = option.value;
}

function keepDraft() {
  try {
    localStorage.setItem("language", language.value);
    localStorage.setItem(draftKey, JSON.stringify([language.value, filename, source.value]));
  } catch {
    // The storage is full or switched off. The draft is only a convenience.
  }
}

async function restoreDraft() {
  const from = new URLSearchParams(location.search).get("from");
  let draft;
  if (/^\d+$/.test(from)) {
    const address = `/api/submissions/${from}`;
    const [facts, text] = await Promise.all([fetch(address), fetch(`${address}/source`)]);
    if (!facts.ok) return;
    const submission = await facts.json();
    draft = [submission.language, submission.source.split("/").pop(), await text.text()];
    history.replaceState(null, "", location.pathname);
  } else {
    draft = JSON.parse(localStorage.getItem(draftKey)) ?? [localStorage.getItem("language"), "", ""];
  }
  chooseLanguage((option) => option.value === draft[0]);
  [, filename, source.value] = draft;
  if (from) {
    keepDraft();
    source.focus();
  }
}

function checkSize(chosen) {
  const most = Number(form.dataset.largest);
  if (chosen.size > most) throw new Error(`the file is over the limit of ${most / 2 ** 20} MiB`);
}

async function takeFile() {
  const [chosen] = file.files;
  if (!chosen) return;
  checkSize(chosen);
  if ("whole" in file.dataset) return;
  filename = chosen.name;
  source.value = await chosen.text();
  chooseLanguage((option) => endingsOf(option).includes(endingOf(filename)));
  keepDraft();
}

async function solution() {
  if ("whole" in file.dataset) {
    const [chosen] = file.files;
    checkSize(chosen);
    const bytes = Array.from(new Uint8Array(await chosen.arrayBuffer()), (b) => String.fromCharCode(b));
    return { filename: chosen.name, source: btoa(bytes.join("")), encoding: "base64" };
  }
  const endings = endingsOf(language.selectedOptions[0]);
  const fits = filename && (!endings.length || endings.includes(endingOf(filename)));
  const usual = `main${endings[0] ?? (language.value === "pypy" ? ".py" : "")}`;
  return { filename: fits ? filename : usual, language: language.value, source: source.value };
}

async function post(address, more = {}) {
  const body = JSON.stringify({ problem: form.dataset.problem, ...(await solution()), ...more });
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(address, { method: "POST", headers, body }).catch(() => {
    throw new Error("the server cannot be reached; is `judge serve` still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

async function attempt(control, work) {
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  refusal.hidden = true;
  try {
    await work();
  } catch (failure) {
    refusal.textContent = failure.message;
    refusal.hidden = false;
  } finally {
    control.ariaBusy = "false";
  }
}

function showRun(result) {
  const badge = element("span", `badge ${result.verdict ?? "SKIPPED"}`, result.verdict ?? "not checked");
  const used = ` ${Math.round(result.cpu_ms)} ms, ${(result.memory_kib / 1024).toFixed(1)} MiB`;
  const parts = [element("p", "faint", badge, result.cpu_ms === null ? "" : used)];
  if (result.message) parts.push(element(result.verdict === "CE" ? "pre" : "p", "message", result.message));
  if (result.picture) {
    const src = `data:image/svg+xml,${encodeURIComponent(result.picture)}`;
    parts.push(Object.assign(element("img", "picture"), { src, alt: "A drawing of the output" }));
  }
  const panes = Object.entries({
    Output: result.output,
    "Jury’s answer": result.expected,
    Transcript: result.transcript,
    "Standard error": result.stderr,
  }).filter(([, text]) => text);
  const pane = ([title, text]) => element("div", "", element("h3", "", title), element("pre", "", text));
  return [...parts, element("div", "panes", ...panes.map(pane))];
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(form.querySelector(".primary"), async () => {
    location.assign(`/submissions/${(await post("/api/submissions")).id}`);
  });
});

run.addEventListener("click", () => {
  const place = document.getElementById("run");
  if (!form.reportValidity()) return;
  attempt(run, async () => {
    place.replaceChildren();
    place.replaceChildren(...showRun(await post("/api/runs", { input: input.value })));
  });
});

form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  if (event.target === input) run.click();
  else form.requestSubmit();
});

file.addEventListener("change", () => attempt(file, takeFile));
source.addEventListener("input", keepDraft);
language.addEventListener("change", keepDraft);

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const sample = button.parentElement.nextElementSibling;
    try {
      await navigator.clipboard.writeText(sample.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(sample); // only loopback and HTTPS have a clipboard
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}

await restoreDraft();

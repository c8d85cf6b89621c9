// The look of `judge pdf`. pdf.py calls `booklet`, and each chapter's file calls the rest.

#let faint = luma(90)
#let rule = 0.5pt + luma(150)
#let shade = luma(243)

// pandoc writes these names.
#let horizontalrule = line(length: 100%, stroke: rule)
#let divider() = horizontalrule

// Code, samples and formulas run from left to right in every language.
#let shaded(body) = block(fill: shade, inset: 8pt, radius: 2pt, width: 100%, {
  set text(dir: ltr)
  body
})

// A formula that is wider than the page is made smaller, since its end would be cut off.
#let fitted(body) = layout(room => {
  let width = measure(body).width
  if width <= room.width { body } else {
    scale(room.width / width * 100%, reflow: true, box(width: width, body))
  }
})

// A table of many columns gets smaller text if it is too wide, since its cells would overlap.
#let narrowed(table, body) = if table.columns.len() < 6 { body } else {
  layout(room => {
    let ratio = room.width / calc.max(measure(body).width, room.width)
    text(size: calc.max(ratio, 0.5) * 1em, body)
  })
}

// Code in which a word that is longer than a line may be broken.
#let wrapping(code) = {
  show regex("\S{85,}"): run => run.text.clusters().chunks(5).map(array.join).join(sym.zws)
  code
}

// A list with each label beside its item, or above it if a label is too long for that.
#let labelled(list) = layout(room => {
  let is-long(item) = measure(strong(item.term)).width > room.width * 0.4
  let cells = list.children.map(item => (strong(item.term), item.description)).flatten()
  let columns = if list.children.any(is-long) { (1fr,) } else { (auto, 1fr) }
  pad(x: 0.8em, grid(columns: columns, column-gutter: 0.6em, row-gutter: 1.15em, ..cells))
})

#let beside(width, picture, text) = grid(columns: (1fr, width), gutter: 1.2em, text, picture)

// Text exactly as it is, in a smaller size and then on more lines if it is too wide for the page.
#let lines(content) = {
  let rows = content.trim("\n", at: end).split("\n")
  let longest = calc.max(..rows.map(row => row.clusters().len()))
  set par(justify: false, leading: 0.5em)
  set align(left)
  show raw: set text(size: 7pt) if longest > 82
  show regex("\S{30}"): run => if longest > 105 { run + sym.zws } else { run }
  raw(rows.join("\n", default: ""), lang: "sample")
}

#let is-short(..texts) = texts.pos().map(t => t.split("\n").len()).sum(default: 0) <= 30
#let is-narrow(content) = content.split("\n").all(row => row.clusters().len() <= 39)
#let caption(body) = grid.cell(fill: shade, text(size: 0.9em, weight: "bold", body))

#let side-by-side(words, given, output) = {
  let panes = ((words.input, given), (words.output, output)).filter(pane => pane.at(1) != none)
  let boxed(panes) = block(breakable: not panes.all(p => is-short(p.at(1))), above: 0.6em, grid(
    columns: (1fr,) * panes.len(), stroke: rule, inset: 6pt,
    grid.header(..panes.map(pane => caption(pane.at(0)))),
    ..panes.map(pane => lines(pane.at(1))),
  ))
  if panes.all(pane => is-narrow(pane.at(1))) { boxed(panes) } else {
    for pane in panes { boxed((pane,)) }
  }
}

// What the solution reads is on the left, and what it writes is on the right.
#let dialogue(words, turns, title) = block(
  breakable: not is-short(..turns.map(turn => turn.text.trim())), above: 0.6em, stroke: rule,
  grid(
    columns: (1fr, 1fr), inset: (x: 6pt, y: 3.5pt),
    grid.header(..(words.read, words.write).map(word => grid.cell(
      fill: shade, inset: 6pt, stroke: rule,
      text(size: 0.9em, weight: "bold", word + title),
    ))),
    grid.vline(x: 1, stroke: rule),
    ..turns.map(turn => {
      if turn.speaker == "jury" { (lines(turn.text), []) } else { ([], lines(turn.text)) }
    }).flatten(),
  ),
)

#let sample(words, title, shown) = {
  heading(level: 2, title)
  set text(dir: ltr)
  if shown.input != none { side-by-side(words, shown.input, shown.output) }
  for (index, turns) in shown.interaction.enumerate(start: 1) {
    let pass = if shown.interaction.len() > 1 { " (" + words.pass + " " + str(index) + ")" }
    dialogue(words, turns, pass)
  }
}

#let subtasks(words, rows) = {
  let count = if rows.any(row => row.last() != "") { 4 } else { 3 }
  heading(level: 2, words.subtasks)
  align(center, table(
    columns: count, align: (left, right, right, left),
    table.header(..(words.subtask, words.points, words.tests, words.requires).slice(0, count)),
    table.hline(),
    ..rows.map(row => row.slice(0, count)).flatten(),
  ))
}

#let cover-page(cover, chapters) = page(header: none, footer: none, {
  set align(center)
  set par(justify: false)
  v(1fr)
  text(size: 30pt, weight: "bold", cover.title)
  let below = (if cover.is-editorial { cover.words.editorial }, cover.subtitle)
  for one in below.filter(one => one not in (none, "", cover.title)) {
    block(above: 1.4em, text(size: 15pt, fill: faint, one))
  }
  v(3em)
  let keys = ("time", "memory").filter(key => chapters.any(chapter => key in chapter.facts))
  table(
    columns: 3 + keys.len(), align: (left, left, right, right, right), inset: (x: 9pt, y: 6pt),
    table.header([], cover.words.problem, ..keys.map(key => cover.words.at(key)), cover.words.page),
    table.hline(),
    ..chapters.map(chapter => (
      strong(chapter.label),
      link(label(chapter.file), chapter.title),
      ..keys.map(key => chapter.facts.at(key, default: "–")),
      context counter(page).at(label(chapter.file)).first(),
    )).flatten(),
  )
  v(2fr)
})

#let title-of(chapter) = if chapter.label == "" { chapter.title } else {
  chapter.words.problem + " " + chapter.label + ": " + chapter.title
}

#let written-chapter(cover, chapter) = {
  set text(lang: chapter.language, dir: if chapter.is-right-to-left { rtl } else { ltr })
  set text(ligatures: chapter.is-right-to-left) // the Latin font would print `i--` with one dash
  let left-to-right(it) = if chapter.is-right-to-left { box(text(dir: ltr, it)) } else { it }
  show math.equation.where(block: false): left-to-right
  show raw.where(block: false, lang: none): left-to-right
  set page(header: text(size: 9pt, fill: faint, {
    cover.title
    h(1fr)
    context if here().page() > locate(label(chapter.file)).page() { title-of(chapter) }
  }))
  [#heading(level: 1, title-of(chapter)) #label(chapter.file)]
  let fact((key, value)) = box(text(dir: auto)[#chapter.words.at(key): #left-to-right(value)])
  let facts = chapter.facts.pairs().map(fact)
  if facts.len() > 0 { block(above: 0.9em, text(fill: faint, facts.join(h(2em)))) }
  block(above: 0.8em, below: 1.3em, line(length: 100%, stroke: 0.8pt))
  include "/" + chapter.file
}

// A statement that is a PDF already keeps its own pages, with the booklet's numbers under them.
#let pdf-chapter(chapter) = for number in range(1, int(sys.inputs.at(chapter.file)) + 1) {
  page(margin: (bottom: 1.4cm, rest: 0cm), {
    if number == 1 { place(hide[#heading(level: 1, title-of(chapter)) #label(chapter.file)]) }
    image("/" + chapter.file, page: number, width: 100%, height: 100%, fit: "contain")
  })
}

#let booklet(cover, chapters) = {
  set document(title: if cover.title == "" { chapters.first().title } else { cover.title })
  set page(paper: "a4", margin: (x: 2.2cm, y: 2.4cm), footer: context align(
    center, text(size: 9pt, fill: faint, counter(page).display("1 / 1", both: true)),
  ))
  set text(font: "New Computer Modern", size: 11pt)
  set par(justify: true, spacing: 1.15em)
  set list(indent: 0.8em)
  set enum(indent: 0.8em)
  set figure(numbering: none)
  set table(stroke: none, inset: (x: 0.64em, y: 4.5pt))
  set table.hline(stroke: rule)
  show table: it => narrowed(it, block(stroke: (y: 0.8pt), { set par(justify: false); it }))
  show table.cell: it => if it.align == auto { align(start, it) } else { it }
  show figure: set block(breakable: true)
  show figure.caption: set text(size: 9pt, fill: faint)
  show heading: set par(justify: false)
  show heading.where(level: 1): set text(size: 19pt)
  show heading.where(level: 2): set text(size: 12.5pt)
  show heading.where(level: 2): set block(above: 1.4em, below: 0.8em)
  show raw: set text(font: "DejaVu Sans Mono", size: 9pt)
  show raw.where(block: true): it => shaded(wrapping(it))
  show raw.where(block: false, lang: none): wrapping
  show terms: labelled
  show math.equation.where(block: true): it => align(center, fitted(it))
  if cover.title != "" { cover-page(cover, chapters) }
  for chapter in chapters {
    if chapter.file.ends-with(".pdf") { pdf-chapter(chapter) } else {
      pagebreak(weak: true)
      written-chapter(cover, chapter)
    }
  }
}

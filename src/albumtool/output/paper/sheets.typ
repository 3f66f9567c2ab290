// The words and lines of a book or calendar. They come as data, so no title is read as markup.
#let data = json(bytes(sys.inputs.data))
#set document(date: datetime.today())
#set page(width: data.size.at(0) * 1mm, height: data.size.at(1) * 1mm, margin: 0pt)
#set text(font: "Libertinus Serif", overhang: false)

#let at(area, body) = place(top + left, dx: area.at(0) * 1mm, dy: area.at(1) * 1mm, body)
#let colour(code) = if code != none { rgb(code) }

// Made smaller until it fits, even if it is one long word.
#let fitted(words, width, height, points) = context {
  let size = points * 1pt
  let longest = words.split(" ").sorted(key: word => word.len()).last()
  while size > 4pt and (
    measure(text(size, words), width: width).height > height
      or (not longest.contains(regex("[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")) and measure(text(size, longest)).width > width)
  ) { size *= 0.92 }
  text(size, words)
}

#for (number, sheet) in data.sheets.enumerate() {
  if number > 0 { pagebreak() }
  for (area, fill, line) in sheet.shapes {
    let stroke = if line != none { 0.4pt + rgb(line) }
    at(area, rect(width: area.at(2) * 1mm, height: area.at(3) * 1mm, fill: colour(fill), stroke: stroke))
  }
  for (words, area, points, ink, side, is-italic) in sheet.texts {
    let (width, height) = (area.at(2) * 1mm, area.at(3) * 1mm)
    set text(fill: rgb(ink), style: if is-italic { "italic" } else { "normal" })
    let is-rtl = words.match(regex("^\P{L}*[\p{Hebrew}\p{Arabic}\p{Syriac}\p{Thaana}]")) != none
    set text(dir: if is-rtl { rtl } else { ltr })
    let across = (left: left, center: center, right: right).at(side)
    at(area, block(width: width, height: height, align(across + horizon, fitted(words, width, height, points))))
  }
}

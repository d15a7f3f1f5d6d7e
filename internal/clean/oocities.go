package clean

// OoCities serves copies of GeoCities pages. It puts a block before each page, which opens a box
// around it, and a block after it with a notice and advertising. Each rule here returns the length of
// the addition at the start of the window, or 0.

// mirrorOpening matches the block before the page, which ends with the script that opens the box and
// one that loads GeoCities' own code. In a copy that a browser saved, the page's body has begun
// by then, so nothing is matched, and advertElement takes the scripts one by one.
func mirrorOpening(in *window) int {
	box := in.through(0, maxAdvert, `('<div id="content"`)
	if box == 0 {
		return 0
	}
	boxEnd := in.through(box, box+maxElement, "</script>")
	if boxEnd == 0 {
		return 0
	}
	loader := in.pastSpace(boxEnd)
	end := in.element(loader, "script")
	if end == 0 || !in.holds(loader, end, []string{"geovck"}) || pageBegins(in, end) {
		return 0
	}
	return end
}

// mirrorClosing matches the block after the page, which starts with the styles of the notice and runs to
// the end of the file. A browser saves it inside the body, and then only its scripts are matched.
func mirrorClosing(in *window) int {
	rules := in.tag(0, "style")
	if rules == 0 || !in.has(in.pastSpace(rules), ".zoomout {") {
		return 0
	}
	end := in.element(0, "style")
	if end == 0 {
		return 0
	}
	for end < maxAdvert {
		next := in.element(in.pastSpace(end), "script")
		if next == 0 {
			break
		}
		end = next
	}
	if !in.holds(0, end, []string{"#archive:hover", "oocities"}) {
		return 0
	}
	if !pageContinues(in) {
		return len(in.ahead)
	}
	return end
}

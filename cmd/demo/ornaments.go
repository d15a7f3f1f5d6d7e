package main

// This file draws the decorations of a 1999 home page: titles, buttons, counters, rules and tiled backgrounds.

func title(text string, scale int, from, to, shadow rgb) []byte {
	width := len(text)*letterWidth*scale + 12
	c := newCanvas(width, letterHeight*scale+8, transparent)
	c.text(text, width/2+scale, 2+scale, scale, shadow, shadow)
	c.text(text, width/2, 2, scale, from, to)
	return still(c)
}

func button(label string, face, letters rgb) []byte {
	c := newCanvas(120, 28, blend(face, 0, 1, 2))
	c.box(0, 0, 118, 26, blend(face, 0xffffff, 1, 2))
	c.box(2, 2, 116, 24, face)
	c.text(label, 60, 6, 1, letters, letters)
	return still(c)
}

func counter(digits string, glow rgb) []byte {
	c := newCanvas(len(digits)*14+1, 20, 0x666666)
	for n, digit := range digits {
		c.box(n*14+1, 1, 13, 18, 0x000000)
		c.text(string(digit), n*14+8, 2, 1, glow, glow)
	}
	return still(c)
}

func rainbow() []byte {
	hues := []rgb{0xff3030, 0xffa020, 0xffff40, 0x40e060, 0x40a0ff, 0xb060ff, 0xff3030}
	c := newCanvas(120, 1, hues[0])
	for x := range 120 {
		c.dot(x, 0, blend(hues[x/20], hues[x/20+1], x%20, 20))
	}
	return still(c)
}

func underConstruction() []byte {
	return animate(4, 15, func(frame int) canvas {
		c := newCanvas(168, 34, 0xffd400)
		c.fill(0x000000, func(x, y int) bool { return (y < 7 || y > 26) && (x+y+frame*4)%16 < 8 })
		c.text("UNDER CONSTRUCTION", 84, 9, 1, 0x000000, 0x000000)
		return c
	})
}

func starTile(background rgb) []byte {
	c := newCanvas(160, 160, background)
	c.stars(60, 0xffffff, 0x555588, 0x8888bb, 0x444477, 0xaa9966)
	return still(c)
}

func cloverTile() []byte {
	c := newCanvas(72, 72, 0xe4f5c8)
	for _, at := range []int{16, 52} {
		c.oval(at-4, at, 5, 5, 0xcfe9a8)
		c.oval(at+4, at, 5, 5, 0xcfe9a8)
		c.oval(at, at-6, 5, 5, 0xcfe9a8)
		c.box(at, at, 1, 11, 0xcfe9a8)
	}
	return still(c)
}

func ginghamTile() []byte {
	c := newCanvas(40, 40, 0xfff4e8)
	c.box(0, 0, 20, 40, 0xf2b8a8)
	c.box(0, 0, 40, 20, 0xf2b8a8)
	c.box(0, 0, 20, 20, 0xe07c68)
	return still(c)
}

func pawTile() []byte {
	c := newCanvas(96, 96, 0xfff3ee)
	for _, at := range []int{22, 70} {
		c.oval(at, at+3, 8, 6, 0xffe0da)
		c.oval(at-8, at-6, 3, 4, 0xffe0da)
		c.oval(at, at-9, 3, 4, 0xffe0da)
		c.oval(at+8, at-6, 3, 4, 0xffe0da)
	}
	return still(c)
}

func waveTile() []byte {
	c := newCanvas(32, 24, 0xdcecf4)
	c.oval(16, 4, 17, 13, 0xb8d6e8)
	c.oval(16, 1, 17, 13, 0xdcecf4)
	return still(c)
}

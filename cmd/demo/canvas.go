package main

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"slices"

	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"
)

// An ink is a colour written 0xRRGGBB, or transparent.
type ink int

const transparent ink = -1

func (i ink) color() color.Color {
	if i == transparent {
		return color.RGBA{}
	}
	return color.RGBA{R: uint8(i >> 16), G: uint8(i >> 8), B: uint8(i), A: 255}
}

// blend returns the ink that lies step/steps of the way from a to b.
func blend(a, b ink, step, steps int) ink {
	var mixed ink
	for shift := 0; shift < 24; shift += 8 {
		from, to := int(a>>shift&255), int(b>>shift&255)
		mixed |= ink(from+(to-from)*step/steps) << shift
	}
	return mixed
}

// A canvas is one GIF frame. All drawing is in integers, so every machine makes the same bytes.
type canvas struct{ *image.Paletted }

func newCanvas(width, height int, ground ink) canvas {
	return canvas{image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{ground.color()})}
}

func (c canvas) dot(x, y int, i ink) {
	index := slices.Index(c.Palette, i.color())
	if index < 0 {
		index = len(c.Palette)
		c.Palette = append(c.Palette, i.color())
	}
	c.SetColorIndex(x, y, uint8(index))
}

// fill paints every pixel for which inside is true.
func (c canvas) fill(i ink, inside func(x, y int) bool) {
	for y := range c.Rect.Dy() {
		for x := range c.Rect.Dx() {
			if inside(x, y) {
				c.dot(x, y, i)
			}
		}
	}
}

func (c canvas) box(left, top, width, height int, i ink) {
	for y := range height {
		for x := range width {
			c.dot(left+x, top+y, i)
		}
	}
}

func (c canvas) oval(cx, cy, rx, ry int, i ink) {
	c.fill(i, func(x, y int) bool { return inOval(x-cx, y-cy, rx, ry) })
}

func inOval(x, y, rx, ry int) bool {
	return x*x*ry*ry+y*y*rx*rx < rx*rx*ry*ry
}

func (c canvas) triangle(ax, ay, bx, by, cx, cy int, i ink) {
	c.fill(i, func(x, y int) bool {
		ab := (bx-ax)*(y-ay) - (by-ay)*(x-ax)
		bc := (cx-bx)*(y-by) - (cy-by)*(x-bx)
		ca := (ax-cx)*(y-cy) - (ay-cy)*(x-cx)
		return min(ab, bc, ca) >= 0 || max(ab, bc, ca) <= 0
	})
}

// stars scatters dots, always in the same places.
func (c canvas) stars(count int, inks ...ink) {
	state := uint32(1999)
	next := func(limit int) int {
		state = state*1664525 + 1013904223
		return int(state>>16) % limit
	}
	for n := range count {
		c.dot(next(c.Rect.Dx()), next(c.Rect.Dy()), inks[n%len(inks)])
	}
}

const letterWidth, letterHeight = 8, 16

// write centres text on cx, enlarged by scale and shaded from one ink at its top to another at its foot.
func (c canvas) write(text string, cx, top, scale int, from, to ink) {
	mask := image.NewAlpha(image.Rect(0, 0, len(text)*letterWidth, letterHeight))
	pen := font.Drawer{Dst: mask, Src: image.Opaque, Face: inconsolata.Bold8x16, Dot: fixed.P(0, 13)}
	pen.DrawString(text)
	left := cx - mask.Rect.Dx()*scale/2
	for y := range letterHeight {
		for x := range mask.Rect.Dx() {
			if mask.AlphaAt(x, y).A > 110 {
				c.box(left+x*scale, top+y*scale, scale, scale, blend(from, to, y, letterHeight))
			}
		}
	}
}

// still encodes one frame.
func still(c canvas) []byte {
	return animate(1, 0, func(int) canvas { return c })
}

// animate encodes frames that each last delay hundredths of a second.
func animate(frames, delay int, draw func(frame int) canvas) []byte {
	var film gif.GIF
	for frame := range frames {
		film.Image = append(film.Image, draw(frame).Paletted)
		film.Delay = append(film.Delay, delay)
		film.Disposal = append(film.Disposal, gif.DisposalBackground)
	}
	var out bytes.Buffer
	if err := gif.EncodeAll(&out, &film); err != nil {
		panic(err) // only a drawing with more than 256 inks can fail
	}
	return out.Bytes()
}

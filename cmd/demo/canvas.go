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

// An rgb is a colour written 0xRRGGBB, or transparent.
type rgb int

const transparent rgb = -1

func (colour rgb) color() color.Color {
	if colour == transparent {
		return color.RGBA{}
	}
	return color.RGBA{R: uint8(colour >> 16), G: uint8(colour >> 8), B: uint8(colour), A: 255}
}

// blend returns the colour that lies step/steps of the way from a to b.
func blend(a, b rgb, step, steps int) rgb {
	var mixed rgb
	for shift := 0; shift < 24; shift += 8 {
		from, to := int(a>>shift&255), int(b>>shift&255)
		mixed |= rgb(from+(to-from)*step/steps) << shift
	}
	return mixed
}

// A canvas is one GIF frame. All drawing is in integers, so every machine makes the same bytes.
type canvas struct{ *image.Paletted }

func newCanvas(width, height int, background rgb) canvas {
	return canvas{image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{background.color()})}
}

// dot paints one pixel, and adds its colour to the palette if it is new.
func (c canvas) dot(x, y int, colour rgb) {
	index := slices.Index(c.Palette, colour.color())
	if index < 0 {
		index = len(c.Palette)
		c.Palette = append(c.Palette, colour.color())
	}
	c.SetColorIndex(x, y, uint8(index))
}

// fill paints every pixel for which inside is true.
func (c canvas) fill(colour rgb, inside func(x, y int) bool) {
	for y := range c.Rect.Dy() {
		for x := range c.Rect.Dx() {
			if inside(x, y) {
				c.dot(x, y, colour)
			}
		}
	}
}

func (c canvas) box(left, top, width, height int, colour rgb) {
	for y := range height {
		for x := range width {
			c.dot(left+x, top+y, colour)
		}
	}
}

func (c canvas) oval(cx, cy, rx, ry int, colour rgb) {
	c.fill(colour, func(x, y int) bool { return inOval(x-cx, y-cy, rx, ry) })
}

// inOval reports whether a point lies inside the oval around the origin that has the radii rx and ry.
func inOval(x, y, rx, ry int) bool {
	return x*x*ry*ry+y*y*rx*rx < rx*rx*ry*ry
}

func (c canvas) triangle(ax, ay, bx, by, cx, cy int, colour rgb) {
	c.fill(colour, func(x, y int) bool {
		ab := (bx-ax)*(y-ay) - (by-ay)*(x-ax)
		bc := (cx-bx)*(y-by) - (cy-by)*(x-bx)
		ca := (ax-cx)*(y-cy) - (ay-cy)*(x-cx)
		return min(ab, bc, ca) >= 0 || max(ab, bc, ca) <= 0
	})
}

// stars scatters dots, always in the same places.
func (c canvas) stars(count int, colours ...rgb) {
	state := uint32(1999)
	next := func(limit int) int {
		state = state*1664525 + 1013904223
		return int(state>>16) % limit
	}
	for n := range count {
		c.dot(next(c.Rect.Dx()), next(c.Rect.Dy()), colours[n%len(colours)])
	}
}

const letterWidth, letterHeight = 8, 16

// text draws a line of text centred on cx, enlarged by scale and shaded from one colour at its top to
// another at its foot.
func (c canvas) text(text string, cx, top, scale int, from, to rgb) {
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

// still encodes a GIF of one frame.
func still(c canvas) []byte {
	return animate(1, 0, func(int) canvas { return c })
}

// animate encodes a GIF whose frames each last delay hundredths of a second.
func animate(frames, delay int, draw func(frame int) canvas) []byte {
	var animation gif.GIF
	for frame := range frames {
		animation.Image = append(animation.Image, draw(frame).Paletted)
		animation.Delay = append(animation.Delay, delay)
		animation.Disposal = append(animation.Disposal, gif.DisposalBackground)
	}
	var out bytes.Buffer
	if err := gif.EncodeAll(&out, &animation); err != nil {
		panic(err) // Only a drawing with more than 256 colours can fail.
	}
	return out.Bytes()
}

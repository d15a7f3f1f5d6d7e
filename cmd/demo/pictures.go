package main

func owl() []byte {
	return animate(5, 40, func(frame int) canvas {
		c := newCanvas(48, 48, transparent)
		c.triangle(8, 2, 9, 18, 22, 10, 0x9a6a3a)
		c.triangle(40, 2, 39, 18, 26, 10, 0x9a6a3a)
		c.oval(24, 26, 18, 19, 0x9a6a3a)
		c.oval(24, 35, 10, 9, 0xe0c090)
		for _, x := range []int{16, 32} {
			if frame == 4 {
				c.box(x-5, 19, 11, 2, 0x301808)
				continue
			}
			c.oval(x, 19, 7, 7, 0xffdd55)
			c.oval(x, 19, 3, 3, 0x000000)
		}
		c.triangle(21, 24, 27, 24, 24, 30, 0xff8822)
		c.box(2, 44, 44, 3, 0x5a3a1a)
		return c
	})
}

func moonPhases() []byte {
	return animate(10, 30, func(frame int) canvas {
		c := newCanvas(64, 64, transparent)
		c.oval(32, 32, 28, 28, 0xfff3c0)
		c.oval(22, 24, 6, 6, 0xe0d09a)
		c.oval(40, 40, 8, 7, 0xe0d09a)
		c.oval(42, 18, 3, 3, 0xe0d09a)
		shadow := (frame*12+60)%120 - 60
		c.fill(0x26265a, func(x, y int) bool { return inOval(x-32, y-32, 28, 28) && inOval(x-32+shadow, y-32, 29, 31) })
		return c
	})
}

// planets matches the areas of the image map in the observatory's welcome.html.
func planets() []byte {
	c := newCanvas(480, 140, transparent)
	c.oval(0, 66, 70, 66, 0xff8800)
	c.oval(0, 66, 63, 60, 0xffcc22)
	c.oval(125, 62, 14, 14, 0xf5e6b0)
	c.oval(190, 62, 11, 11, 0xe0603a)
	c.oval(190, 53, 5, 2, 0xffffff)
	c.oval(280, 62, 35, 33, 0xe8c9a0)
	c.fill(0xb07a50, func(x, y int) bool { return inOval(x-280, y-62, 35, 33) && y%16 < 6 })
	c.oval(292, 74, 7, 4, 0xcc4422)
	c.oval(400, 62, 25, 23, 0xe8d490)
	c.fill(0xb8a878, func(x, y int) bool {
		x, y = x-400, y-62
		tilted := y + x/5
		return inOval(x, tilted, 52, 13) && !inOval(x, tilted, 36, 7) && (tilted > 0 || !inOval(x, y, 25, 23))
	})
	for name, x := range map[string]int{"Venus": 125, "Mars": 190, "Jupiter": 280, "Saturn": 400} {
		c.text(name, x, 108, 1, 0x66ffff, 0x66ffff)
	}
	return still(c)
}

func eclipse() []byte {
	c := newCanvas(200, 200, 0x000022)
	c.stars(30, 0x8888bb)
	for step := range 12 {
		c.oval(100, 100, 96-step*4, 85-step*3, blend(0x000022, 0xffffff, step*step, 121))
	}
	c.oval(134, 66, 8, 8, 0xffffff)
	c.oval(100, 100, 48, 48, 0x000000)
	return still(c)
}

func tortoise() []byte {
	return animate(2, 90, func(frame int) canvas {
		c := newCanvas(120, 60, transparent)
		c.oval(36+frame*4, 48, 6, 9, 0x9aa850)
		c.oval(76-frame*4, 48, 6, 9, 0x9aa850)
		c.triangle(12, 46, 26, 38, 26, 45, 0x9aa850)
		c.oval(92, 38, 12, 5, 0x9aa850)
		c.oval(102+frame, 33, 10, 8, 0x9aa850)
		c.oval(105+frame, 31, 2, 2, 0x000000)
		shell := func(x, y int) bool { return y < 45 && inOval(x-56, y-44, 36, 34) }
		c.fill(0x5c401c, shell)
		c.fill(0xb08838, func(x, y int) bool { return shell(x, y) && y%11 > 1 && (x+y/11*7)%14 > 1 })
		c.box(0, 56, 120, 3, 0x60a030)
		return c
	})
}

func kite() []byte {
	c := newCanvas(120, 180, transparent)
	c.triangle(60, 4, 14, 44, 60, 44, 0xe03030)
	c.triangle(60, 4, 106, 44, 60, 44, 0xffd020)
	c.triangle(60, 116, 14, 44, 60, 44, 0x3060d0)
	c.triangle(60, 116, 106, 44, 60, 44, 0x30a050)
	c.box(60, 4, 1, 172, 0x333333)
	for y := 130; y < 180; y += 20 {
		c.triangle(60, y, 50, y-5, 50, y+5, 0xe03030)
		c.triangle(60, y, 70, y-5, 70, y+5, 0xe03030)
	}
	return still(c)
}

func toast(crumb rgb) []byte {
	c := newCanvas(96, 96, transparent)
	slice := func(inset int, colour rgb) {
		c.oval(48, 28, 44-inset, 22-inset, colour)
		c.box(13+inset, 30, 70-2*inset, 60-inset, colour)
	}
	slice(0, blend(crumb, 0x301400, 1, 2))
	slice(5, crumb)
	c.box(38, 42, 20, 16, 0xffe870)
	c.box(38, 56, 20, 3, 0xe0b830)
	return still(c)
}

func cat() []byte {
	const fur, stripe, dark = 0xf5a04a, 0xd87828, 0x503020
	return animate(2, 60, func(frame int) canvas {
		c := newCanvas(80, 64, transparent)
		c.oval(66, 50-frame*8, 10-frame*6, 4+frame*8, stripe)
		c.oval(42, 46, 23, 14, fur)
		c.triangle(12, 6, 12, 24, 26, 16, stripe)
		c.triangle(44, 6, 44, 24, 30, 16, stripe)
		c.oval(28, 28, 18, 15, fur)
		c.oval(28, 35, 8, 6, 0xffffff)
		for _, x := range []int{20, 36} {
			c.oval(x, 27, 3, 3-frame*2, dark)
			c.oval(x+4, 57, 6, 4, 0xffffff)
		}
		for x := 23; x < 34; x += 4 {
			c.box(x, 15, 2, 6, stripe)
		}
		c.triangle(26, 31, 30, 31, 28, 34, 0xe06080)
		c.box(0, 60, 80, 4, 0xb08858)
		return c
	})
}

func lighthouse() []byte {
	reaches := []int{110, 50, 0, -50, -110, -50, 0, 50}
	return animate(len(reaches), 25, func(frame int) canvas {
		c := newCanvas(200, 240, 0x0c1c3c)
		c.stars(40, 0xffffff, 0x6070a0)
		if reach := reaches[frame]; reach != 0 {
			c.triangle(100, 62, 100+reach, 40, 100+reach, 84, 0xf0e090)
		} else {
			c.oval(100, 62, 24, 24, 0xf0e090)
		}
		c.box(0, 205, 200, 35, 0x1c4470)
		c.oval(100, 214, 56, 20, 0x3c3c48)
		for y := 76; y < 200; y++ {
			half := 13 + (y-76)/11
			c.box(100-half, y, 2*half, 1, []rgb{0xf4f4f4, 0xc83030}[(y-76)/25%2])
		}
		c.box(90, 52, 20, 20, 0xfff8c0)
		c.box(82, 72, 36, 4, 0x202028)
		c.triangle(86, 52, 114, 52, 100, 36, 0xc83030)
		c.box(95, 182, 10, 18, 0x202028)
		return c
	})
}

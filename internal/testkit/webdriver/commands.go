package webdriver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"
)

// object is the JSON of a command's parameters.
type object map[string]any

// client talks to the drivers, which are on loopback, and so takes no proxy from the environment.
var client = &http.Client{Transport: &http.Transport{}, Timeout: time.Minute}

// call sends a command, and returns the value in its reply.
func call[T any](method, url string, parameters object) (value T, err error) {
	var body bytes.Buffer
	if parameters != nil {
		if err := json.NewEncoder(&body).Encode(parameters); err != nil {
			return value, err
		}
	}
	request, err := http.NewRequest(method, url, &body)
	if err != nil {
		return value, err
	}
	response, err := client.Do(request)
	if err != nil {
		return value, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(response.Body) // The status is reported in any case.
		return value, fmt.Errorf("%s: %.300s", response.Status, reason)
	}
	var reply struct{ Value T }
	err = json.NewDecoder(response.Body).Decode(&reply)
	return reply.Value, err
}

func (b *Browser) do(command string, parameters object) error {
	_, err := call[json.RawMessage](http.MethodPost, b.session+command, parameters)
	return err
}

// Navigate opens a URL, and waits for it to load.
func (b *Browser) Navigate(url string) error { return b.do("/url", object{"url": url}) }

// Resize sets the window's size.
func (b *Browser) Resize(width, height int) error {
	return b.do("/window/rect", object{"width": width, "height": height})
}

// Evaluate returns as text the value of an expression in the top page, after waiting for a promise.
func (b *Browser) Evaluate(expression string) (string, error) {
	script := "return (async () => String(await (" + expression + ")))()"
	return call[string](http.MethodPost, b.session+"/execute/sync", object{"script": script, "args": []string{}})
}

func (b *Browser) act(device string, actions ...object) error {
	return b.do("/actions", object{"actions": []object{{"id": device, "type": device, "actions": actions}}})
}

func move(x, y float64) object {
	return object{"type": "pointerMove", "x": int(x), "y": int(y), "duration": 0}
}

// MoveTo moves the mouse to a point in the window.
func (b *Browser) MoveTo(x, y float64) error { return b.act("pointer", move(x, y)) }

// Click clicks on a point in the window.
func (b *Browser) Click(x, y float64) error {
	return b.act("pointer", move(x, y), object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
}

// PressEnter presses and releases the Enter key.
func (b *Browser) PressEnter() error {
	const enter = "\ue006"
	return b.act("key", object{"type": "keyDown", "value": enter}, object{"type": "keyUp", "value": enter})
}

// Screenshot returns what the window shows, as PNG.
func (b *Browser) Screenshot() ([]byte, error) {
	return call[[]byte](http.MethodGet, b.session+"/screenshot", nil)
}

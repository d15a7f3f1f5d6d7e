package fidelity

import (
	"testing"

	"revenant/internal/testkit/served"
	"revenant/replay"
)

func TestSpeculationRulesAreOff(t *testing.T) {
	a := served.Archive(t, fixture("http://new.example/", `<body>
		<script type=" SpeculationRules ">{"prefetch": [{"urls": ["http://live.example/"]}]}</script>
		<script>
			const add = () => document.body.appendChild(document.createElement("script"));
			add().type = "speculationrules";
			add().setAttribute("type", "speculationrules");
			document.write("<script type=speculationrules>{}<\/script>");
		</script>`))
	inWays(t, a, replay.Options{}, []string{byOrigin}, func(_ *testing.T, b *tab) {
		b.open("http://new.example/")
		b.want(`[...document.querySelectorAll("script[type]")].map(script => script.type)`, "text/plain,text/plain,text/plain,text/plain")
	})
}

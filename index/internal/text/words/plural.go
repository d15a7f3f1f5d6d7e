package words

import (
	"slices"
	"strings"
)

// irregular holds pairs of singular and plural.
var irregular = strings.Fields(`child children man men woman women person people mouse mice foot feet
	tooth teeth goose geese ox oxen index indices matrix matrices cactus cacti fungus fungi quiz quizzes
	analysis analyses crisis crises thesis theses criterion criteria phenomenon phenomena
	leaf leaves life lives knife knives wife wives wolf wolves half halves shelf shelves elf elves
	calf calves thief thieves loaf loaves scarf scarves dwarf dwarves`)

// notPlural lists words that end in s but are not plurals: a search for "new" must not find "news".
var notPlural = strings.Fields("news his has was does this its yes gas bus plus thus lens")

// Forms returns a folded word, followed by what may be its English singular or plural. A search looks up
// every form, so the index can keep words as they were written. A form that is not a real word only costs
// one look-up.
func Forms(word string) []string {
	forms := []string{word}
	if i := slices.Index(irregular, word); i >= 0 {
		forms = append(forms, irregular[i^1]) // the other word of the pair
	}
	if len(word) < 2 || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return forms
	}
	forms = append(forms, plurals(word)...)
	for _, singular := range []string{word[:len(word)-1], word[:len(word)-2], strings.TrimSuffix(word, "ies") + "y"} {
		if len(singular) >= 2 && slices.Contains(plurals(singular), word) {
			forms = append(forms, singular)
		}
	}
	return forms
}

// plurals returns the regular plurals that a word of two or more letters may have.
func plurals(word string) []string {
	var forms []string
	stem, last := word[:len(word)-1], word[len(word)-1]
	switch {
	case last == 'y' && !strings.ContainsAny(stem[len(stem)-1:], "aeiou"):
		forms = []string{stem + "ies", word + "s"}
	case len(word) == 2: // cds, but not uses for us or toes for to
		forms = []string{word + "s"}
	case last == 's':
		forms = []string{word + "es"}
	case last == 'x', last == 'z', last == 'o', strings.HasSuffix(word, "ch"), strings.HasSuffix(word, "sh"):
		forms = []string{word + "es", word + "s"}
	default:
		forms = []string{word + "s"}
	}
	return slices.DeleteFunc(forms, func(form string) bool { return slices.Contains(notPlural, form) })
}

package report

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/concord/concord/internal/method/choose"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// sureBins is how many twentieths of the confidence, from the top, count as sure.
const sureBins = 4

// verdict is the result in plain words.
type verdict struct {
	Headline  string
	Sentences []string
	Grades    []grade // nil without a test
	Test      string
	Warnings  []string
	Reasons   []string // for what was chosen
}

// grade is one of the three answers of the test for structure.
type grade struct {
	Name, Meaning string
	Found         bool
}

// Verdict sums the job up.
func (r *Report) Verdict() verdict {
	var v verdict
	v.judgeStructure(r.Result, r.Summary)
	v.describeFirmness(r.Result, r.Summary)
	if s, ok := r.Summary.(*concordv1.StabilitySummary); ok && len(s.GetByK()) > 0 {
		v.Reasons = append(v.Reasons, howChosen(s))
	}
	if reasoned, ok := r.Summary.(interface{ GetReasons() []string }); ok {
		v.Reasons = append(v.Reasons, each(reasoned.GetReasons(), sentence)...)
	}
	var warnings []string
	if doubted, ok := r.Summary.(interface{ GetWarnings() []string }); ok {
		warnings = doubted.GetWarnings()
	}
	for _, warning := range slices.Concat(warnings, preparationOf(r.Summary).GetWarnings()) {
		if !slices.Contains(v.Warnings, sentence(warning)) {
			v.Warnings = append(v.Warnings, sentence(warning))
		}
	}
	return v
}

func (v *verdict) sayf(format string, args ...any) {
	v.Sentences = append(v.Sentences, fmt.Sprintf(format, args...))
}

// judgeStructure writes the headline, and what the test found.
func (v *verdict) judgeStructure(l *level, summary proto.Message) {
	p, tested := number(summary, "p_value")
	found, items := structureOf(summary), "1 item"
	if l.GetItems() > 1 {
		items = count(l.GetItems()) + " items"
	}
	if tested && found == "" { // a summary that was stored without a grade
		found = map[bool]string{true: choose.None, false: choose.Separated}[p > choose.Significance]
	}
	v.Headline = count(l.GetK()) + " clusters among " + items
	switch {
	case l.GetK() == 1 && found == choose.None:
		v.Headline = "No clusters among " + items
		v.sayf("Data of the same shape without any clusters splits as cleanly, so the items are left as one group.")
	case l.GetK() == 1:
		v.Headline = "One group of " + items
	case !tested:
		v.sayf("They were not tested against data without clusters, in which the runs can agree just as well.")
	case found == choose.None:
		v.Headline += ", but they may be noise"
		v.sayf("Data of the same shape without any clusters can split as cleanly.")
	case found == choose.Overlapping:
		v.sayf("They overlap, but are clearer than data of the same shape without clusters would give.")
	default:
		v.sayf("They are clearer than data of the same shape without clusters would give.")
	}
	if !tested {
		return
	}
	v.Grades = []grade{
		{"Separated", "Gaps with few items in them divide the data.", found == choose.Separated},
		{"Overlapping", "There are real groups, but they touch.", found == choose.Overlapping},
		{"No structure", "One cloud, which any clusters only slice.", found == choose.None},
	}
	v.Test = fmt.Sprintf("The test compares the data with one-peaked data of the same shape, at the level of %g: structure counts as real when p is no higher. Here p = %.2g.", choose.Significance, p)
}

// describeFirmness says how firm the clusters are, and what they match.
func (v *verdict) describeFirmness(l *level, summary proto.Message) {
	if counts := l.GetConfidenceCounts(); len(counts) > 0 && l.GetK() > 1 {
		sure := int32(0)
		for _, n := range counts[len(counts)-sureBins:] {
			sure += n
		}
		whom := "the items"
		if l.GetUnlabelled() > 0 {
			whom += " that have a cluster"
		}
		if sure == 0 {
			v.sayf("No item has a confidence as high as 0.8.")
		} else {
			v.sayf("The confidence is at least 0.8 for %s of %s.", percent(float64(sure)/float64(l.Labelled())), whom)
		}
	}
	if agreement, known := number(summary, "agreement"); known && agreement > 0 && l.GetK() > 1 {
		v.sayf("Two halves of the runs agree at ARI %.2f, where 1 is fully.", agreement)
	}
	if anmi, known := number(summary, "anmi"); known {
		v.sayf("They agree with the clusterings that were combined at a mean NMI of %.2f, where 1 is fully.", anmi)
	} else if best := l.GetAnnotations(); len(best) > 0 && best[0].GetAri() >= 0.3 {
		v.sayf("Of the other columns, “\u2068%s\u2069” matches them best (ARI %.2f).", best[0].GetName(), best[0].GetAri())
	}
	if n := l.GetUnlabelled(); n > 0 {
		v.sayf("Items with no cluster: %s.", count(n))
	}
}

// sentence gives one of a job's remarks a capital and a full stop. A first word such as k or a flag stays as it is.
func sentence(remark string) string {
	if first, _, _ := strings.Cut(remark, " "); len(first) > 1 && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		remark = strings.ToUpper(remark[:1]) + remark[1:]
	}
	return strings.TrimSuffix(remark, ".") + "."
}

// Steps lists what was done to the data.
func (r *Report) Steps() []string { return each(preparationOf(r.Summary).GetSteps(), sentence) }

// number returns a field of a summary, and whether its kind has it and it is set.
func number(summary proto.Message, name protoreflect.Name) (float64, bool) {
	message := summary.ProtoReflect()
	field := message.Descriptor().Fields().ByName(name)
	if field == nil || field.HasPresence() && !message.Has(field) {
		return 0, false
	}
	return message.Get(field).Float(), true
}

func preparationOf(summary proto.Message) *concordv1.PreparationSummary {
	if prepared, ok := summary.(interface {
		GetPreparation() *concordv1.PreparationSummary
	}); ok {
		return prepared.GetPreparation()
	}
	return nil
}

func structureOf(summary any) string {
	if tested, ok := summary.(interface{ GetStructure() string }); ok {
		return tested.GetStructure()
	}
	return ""
}

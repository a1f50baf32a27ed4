package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/concord/concord/internal/node/wire"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// writeJSON writes a message with snake_case names and zeros included.
func writeJSON(to io.Writer, message proto.Message) error {
	return writeSpaced(to, message, func(text *bytes.Buffer, data []byte) error { return json.Indent(text, data, "", "  ") })
}

// writeJSONLine is writeJSON on one line.
func writeJSONLine(to io.Writer, message proto.Message) error {
	return writeSpaced(to, message, json.Compact)
}

func writeSpaced(to io.Writer, message proto.Message, space func(*bytes.Buffer, []byte) error) error {
	compact, err := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(message)
	if err != nil {
		return err
	}
	var text bytes.Buffer // protojson's own spacing varies from build to build
	if err := space(&text, compact); err != nil {
		return err
	}
	_, err = fmt.Fprintln(to, text.String())
	return err
}

// describe writes a few lines: what was done to the data, the summary's simple
// facts, and its warnings.
func describe(to io.Writer, summary *concordv1.Summary) {
	kind := wire.KindOf(summary)
	var lines, warnings []string
	if prepared, ok := kind.(interface {
		GetPreparation() *concordv1.PreparationSummary
	}); ok {
		lines = append(lines, prepared.GetPreparation().GetSteps()...)
		warnings = append(warnings, prepared.GetPreparation().GetWarnings()...)
	}
	if facts := facts(kind.ProtoReflect()); len(facts) > 0 {
		lines = append(lines, strings.Join(facts, ", "))
	}
	if d, ok := kind.(described); ok {
		lines = slices.Concat(lines, clusterLines(d), associationLines(d))
	}
	if joined, ok := kind.(interface {
		GetTables() *concordv1.TablesSummary
	}); ok {
		lines = append(lines, splitLines(joined.GetTables())...)
	}
	if scored, ok := kind.(interface{ GetValidation() *concordv1.Validation }); ok && scored.GetValidation() != nil {
		lines = append(lines, strings.Join(facts(scored.GetValidation().ProtoReflect()), ", "))
	}
	if reasoned, ok := kind.(interface{ GetReasons() []string }); ok {
		lines = append(lines, reasoned.GetReasons()...)
	}
	if doubted, ok := kind.(interface{ GetWarnings() []string }); ok {
		warnings = append(warnings, doubted.GetWarnings()...)
	}
	for _, warning := range warnings {
		lines = append(lines, "warning: "+warning)
	}
	for _, line := range lines {
		fmt.Fprintln(to, printable(line))
	}
}

// facts returns "name value" for each simple field that is set, in the message's order.
func facts(message protoreflect.Message) []string {
	const longestList = 12
	var facts []string
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		value := message.Get(field)
		switch {
		case !message.Has(field) || field.Message() != nil:
		case !field.IsList():
			facts = append(facts, fmt.Sprint(field.Name(), " ", brief(value)))
		case field.Kind() == protoreflect.Int32Kind && value.List().Len() <= longestList:
			fact := []string{string(field.Name())}
			for j := range value.List().Len() {
				fact = append(fact, brief(value.List().Get(j)))
			}
			facts = append(facts, strings.Join(fact, " "))
		}
	}
	return facts
}

func brief(value protoreflect.Value) string {
	switch number := value.Interface().(type) {
	case float32, float64:
		return fmt.Sprintf("%.5g", number)
	default:
		return value.String()
	}
}

// printable keeps text from a file or another user from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

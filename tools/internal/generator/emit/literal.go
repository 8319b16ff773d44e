package emit

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/sqlc"
)

// Every text reaches Go source through strconv.Quote, so none can end a string or a comment.

// fields renders the fields of a struct that are set, each as "Name: value".
func fields(value reflect.Value) (rendered []string) {
	for field, content := range value.Fields() {
		if !content.IsZero() && (content.Kind() != reflect.Slice || content.Len() > 0) {
			rendered = append(rendered, field.Name+": "+literal(content))
		}
	}
	return rendered
}

func literal(value reflect.Value) string {
	switch content := value.Interface().(type) {
	case contract.Kind:
		return "tools." + sqlc.Exported(string(content))
	case time.Duration:
		return duration(content)
	case string:
		return strconv.Quote(content)
	case []string:
		quoted := make([]string, len(content))
		for i, text := range content {
			quoted[i] = strconv.Quote(text)
		}
		return "[]string{" + strings.Join(quoted, ", ") + "}"
	}
	switch value.Kind() {
	case reflect.Struct:
		return "tools." + value.Type().Name() + "{" + strings.Join(fields(value), ", ") + "}"
	case reflect.Slice:
		var list strings.Builder
		list.WriteString("[]tools." + value.Type().Elem().Name() + "{\n")
		for _, item := range value.Seq2() {
			list.WriteString("{" + strings.Join(fields(item), ", ") + "},\n")
		}
		return list.String() + "}"
	default:
		return fmt.Sprint(value.Interface())
	}
}

func duration(d time.Duration) string {
	for _, unit := range []struct {
		length time.Duration
		name   string
	}{{time.Minute, "Minute"}, {time.Second, "Second"}, {time.Millisecond, "Millisecond"}} {
		if d%unit.length == 0 {
			return fmt.Sprintf("%d * time.%s", d/unit.length, unit.name)
		}
	}
	return fmt.Sprintf("%d * time.Nanosecond", d)
}

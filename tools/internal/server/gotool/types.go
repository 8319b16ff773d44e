package gotool

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/pgvalue"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

type field struct {
	pgvalue.Field
	index              int
	tag                reflect.StructTag
	nullable, optional bool
}

var (
	timeType = reflect.TypeFor[time.Time]()
	jsonType = reflect.TypeFor[json.RawMessage]()

	scalarTypes = map[reflect.Kind]string{
		reflect.String: "text", reflect.Bool: "bool", reflect.Int: "int8", reflect.Int64: "int8", reflect.Int32: "int4", reflect.Int16: "int2",
		reflect.Float64: "float8", reflect.Float32: "float4",
	}
)

func jsonName(f reflect.StructField) (name string, ok bool) {
	name, _, _ = strings.Cut(f.Tag.Get("json"), ",")
	return cmp.Or(name, f.Name), f.IsExported() && name != "-"
}

func fieldsOf(structure reflect.Type, depth int) (fields []field, err error) {
	const deepest = 8
	if structure.Kind() != reflect.Struct || depth > deepest {
		return nil, fmt.Errorf("%s must be a struct, and not one that holds itself", structure)
	}
	for f := range structure.Fields() {
		name, ok := jsonName(f)
		if !ok {
			continue
		}
		described, err := typeOf(f.Type, depth)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", f.Name, err)
		}
		nullable := f.Type.Kind() == reflect.Pointer
		optional := nullable || strings.Contains(f.Tag.Get("json"), ",omit")
		fields = append(fields, field{pgvalue.Field{Name: name, Description: f.Tag.Get("description"), Type: described}, f.Index[0], f.Tag, nullable, optional})
	}
	return fields, nil
}

func typeOf(t reflect.Type, depth int) (described pgvalue.Type, err error) {
	switch kind := t.Kind(); {
	case t == timeType:
		described.Name = "timestamptz"
	case t == jsonType:
		described.Name = "json"
	case kind == reflect.Pointer:
		return typeOf(t.Elem(), depth)
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		described.Name = "bytea"
	case kind == reflect.Slice:
		described, err = typeOf(t.Elem(), depth)
		described.Name += "[]"
	case kind == reflect.Struct:
		var fields []field
		fields, err = fieldsOf(t, depth+1)
		described = pgvalue.Type{Name: "object", Fields: []pgvalue.Field{}}
		for _, f := range fields {
			described.Fields = append(described.Fields, f.Field)
		}
	case scalarTypes[kind] != "":
		described.Name = scalarTypes[kind]
	default:
		err = fmt.Errorf("%s has no schema: use a string, bool, int, float, time.Time, []byte, json.RawMessage, slice, struct or pointer", t)
	}
	return described, err
}

func assignLiteral(target reflect.Value, input field, literal pgtype.Text) error {
	if !literal.Valid {
		return nil
	}
	// A number goes as its text, in whatever way the client spelt it.
	value, err := rawjson.Quote(literal.String), error(nil)
	if schema := input.Type.Codec().Input(); !schema.Is("number") {
		value, err = input.Type.Codec().Append(nil, []byte(literal.String))
	}
	if err == nil {
		err = assign(target, value)
	}
	if err != nil {
		return failure.Newf(failure.InvalidArguments, "%q does not have the form that its schema shows.", input.Name)
	}
	return nil
}

// momentLayouts read a time without an offset as UTC, since no database has a say in it.
var momentLayouts = []string{"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly}

// assign is json.Unmarshal for the JSON of package pgvalue, in which a number may be a string.
func assign(target reflect.Value, value []byte) (err error) {
	text := rawjson.Text(value)
	switch kind := target.Kind(); {
	case target.Type() == jsonType:
		target.SetBytes(value)
	case kind == reflect.Pointer:
		if !rawjson.Is(value, 'n') {
			target.Set(reflect.New(target.Type().Elem()))
			err = assign(target.Elem(), value)
		}
	case rawjson.Is(value, 'n'):
	case target.Type() == timeType:
		for _, layout := range momentLayouts {
			var moment time.Time
			if moment, err = time.Parse(layout, text); err == nil {
				target.Set(reflect.ValueOf(moment))
				break
			}
		}
	case kind == reflect.Slice && rawjson.Is(value, '['):
		for element := range rawjson.Elements(value) {
			target.Set(reflect.Append(target, reflect.Zero(target.Type().Elem())))
			err = cmp.Or(err, assign(target.Index(target.Len()-1), element))
		}
	case kind == reflect.Struct && rawjson.Is(value, '{'):
		for f, content := range target.Fields() {
			if name, ok := jsonName(f); ok {
				err = cmp.Or(err, assign(content, rawjson.Member(value, name)))
			}
		}
	case target.CanFloat():
		var number float64
		number, err = strconv.ParseFloat(text, 64)
		target.SetFloat(number)
	case target.CanInt():
		err = json.Unmarshal([]byte(text), target.Addr().Interface())
	default:
		err = json.Unmarshal(value, target.Addr().Interface())
	}
	return err
}

// appendValue is json.Marshal by the rules of a query's result: no field is left out, and no digit is lost.
func appendValue(dst []byte, value reflect.Value) []byte {
	number := func(typeName, text string) []byte {
		dst, _ = pgvalue.Type{Name: typeName}.Codec().Append(dst, []byte(strings.NewReplacer("+Inf", "Infinity", "-Inf", "-Infinity").Replace(text)))
		return dst
	}
	switch kind := value.Kind(); {
	case kind == reflect.Pointer && value.IsNil(), value.Type() == jsonType && !json.Valid(value.Bytes()):
		return append(dst, "null"...)
	case kind == reflect.Pointer:
		return appendValue(dst, value.Elem())
	case value.Type() == jsonType:
		return rawjson.AppendCompact(dst, value.Bytes())
	case value.Type() == timeType:
		return rawjson.AppendText(dst, value.Interface().(time.Time).Format(time.RFC3339Nano))
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		return rawjson.AppendText(dst, base64.StdEncoding.EncodeToString(value.Bytes()))
	case kind == reflect.Slice:
		dst = append(dst, '[')
		for _, element := range value.Seq2() {
			dst = append(appendValue(dst, element), ',')
		}
		return closeWith(dst, ']')
	case kind == reflect.Struct:
		dst = append(dst, '{')
		for f, content := range value.Fields() {
			if name, ok := jsonName(f); ok {
				dst = append(appendValue(append(rawjson.AppendText(dst, name), ':'), content), ',')
			}
		}
		return closeWith(dst, '}')
	case value.CanInt():
		return number("int8", strconv.FormatInt(value.Int(), 10))
	case value.CanFloat():
		return number("float8", strconv.FormatFloat(value.Float(), 'g', -1, value.Type().Bits()))
	case kind == reflect.Bool:
		return strconv.AppendBool(dst, value.Bool())
	}
	return rawjson.AppendText(dst, strings.ToValidUTF8(value.String(), "\uFFFD"))
}

func closeWith(dst []byte, closer byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, closer)
}

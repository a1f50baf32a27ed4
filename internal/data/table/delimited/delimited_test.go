package delimited_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/data/table/delimited"
	"github.com/concord/concord/internal/data/table/scan"
	"github.com/concord/concord/internal/data/table/tabletest"
	"github.com/concord/concord/internal/testenv/must"
)

func TestSavedAndTypedText(t *testing.T) {
	const clean = "x y / a: 1.5 2 / b: -3 4000.25"
	tabletest.Check(t, table.Options{}, []tabletest.Example{
		{"commas", "name,x,y\na,1.5,2\nb,-3,4000.25\n", clean},
		{"tabs", "name\tx\ty\na\t1.5\t2\nb\t-3\t4000.25", clean},
		{"bars", "name | x | y\na | 1.5 | 2\nb | -3 | 4000.25\n", clean},
		{"runs of blanks", "name    x \t y\n   a  1.5   2\n   b   -3\t4000.25  \n", clean},
		{"decimal commas", "name;x;y\na;1,5;2\nb;-3;4.000,25\n", clean},
		{"decimal commas and blanks", "name x y\na 1,5 2\nb -3 4000,25\n", clean},
		{"quoted decimal commas", "name,x,y\na,\"1,5\",2\nb,-3,\"4000,25\"\n", clean},
		{"all quoted", `"name","x","y"` + "\n" + `"a","1.5","2"` + "\n" + `"b", "-3" ,"4,000.25"`, clean},
		{"spreadsheet formats", "name\tx\ty\na\t150%\t+2e0\nb\t($3)\t4 000.25 €\n", clean},
		{"byte-order mark and CRLF", "\xef\xbb\xbfname,x,y\r\na,1.5,2\r\nb,−3,4000.25\r\n\x1a", clean},
		{"carriage returns", "name,x,y\ra,1.5,2\rb,-3,4000.25\r", clean},
		{"comments", "# made, by, hand\n\nname,x,y\n# a, \"remark\na,1.5,2\nb,-3,4000.25\n# end\n", clean},
		{"commented header", "# seed = 1\n# name x y\na 1.5 2\nb -3 4000.25\n", clean},
		{"titles", "Results\nMade on Monday, by hand\n\nname,x,y\na,1.5,2\nb,-3,4000.25\n", clean},
		{"padded title", "Results,,\n,,\nname,x,y\na,1.5,2\n,,\nb,-3,4000.25\n,,\n", clean},
		{"units", "name,x,y\n,mm,-\na,1.5,2\nb,3-,4000.25\n", clean},
		{"totals", "name,x,y\na,1.5,2\nb,-3,4000.25\nTotal,-1.5,4002.25\nMean:,-0.75,2001.13\n", clean},
		{"an item named Total", "name,x\na,1\nb,2\nTotal,7\n", "x / a: 1 / b: 2 / Total: 7"},
		{"an item that is average", "id,x,build\na,168,slim\nb,172,heavy\nc,170,average\n", "x build / a: 168 'slim' / b: 172 'heavy' / c: 170 'average'"},
		{"a class that is average", "build,x\naverage,168\nslim,172\naverage,170\n", "build x / 'average' 168 / 'slim' 172 / 'average' 170"},
		{"an item named Mean", "id,x\na,168\nb,172\nMean,169.6\n", "x / a: 168 / b: 172 / Mean: 169.6"},
		{"dashes for units", "name,x,y\n,-,-\na,1.5,2\nb,-3,4000.25\n", clean},
		{"separator hint over plain numbers", "sep=,\n1.5,2,3\n4,5,6\n", "_ _ _ / 1.5 2 3 / 4 5 6"},
		{"padded title over plain numbers", "Results,,\n,,\n1.5,2,3\n4,5,6\n", "_ _ _ / 1.5 2 3 / 4 5 6"},
		{"a first row of dashes", "x,y\n-,-\n1,2\n3,4\n", "x y / NaN NaN / 1 2 / 3 4"},
		{"totals beside classes", "k,x\na,1\na,2\nSum,3\n", "k x / 'a' 1 / 'a' 2"},
		{"code fence", "```csv\nname,x,y\na,1.5,2\nb,-3,4000.25\n```\n", clean},
		{"Markdown", "| name | x | y |\n|:---|---:|---|\n| a | 1.5 | 2 |\n| b | -3 | 4000.25 |\n", clean},
		{"psql", " name | x | y\n------+---+---\n a | 1.5 | 2\n b | -3 | 4000.25\n(2 rows)\n", clean},
		{"MySQL", "+---+---+---+\n| name | x | y |\n+---+---+---+\n| a | 1.5 | 2 |\n| b | -3 | 4000.25 |\n+---+---+---+\n", clean},
		{"underlined header", "name  x  y\n----- -- --\na 1.5 2\nb -3 4000.25\n------\n", clean},
		{"vectors", "v,id,x,t\n\"[1, 2.5, -3]\",a,7,p\n,b,8,p\n\"[4 5\n 6e1]\",c,9,q\n",
			"v_1 v_2 v_3 x t / a: 1 2.5 -3 7 'p' / b: NaN NaN NaN 8 'p' / c: 4 5 60 9 'q'"},
		{"intervals and uneven lists", "x,i,l\n1,\"[0,1]\",[1 2 3]\n2,\"[0,1]\",[1 2 3 4]\n", "x i l / 1 '[0,1]' '[1 2 3]' / 2 '[0,1]' '[1 2 3 4]'"},
		{"separator hint", "sep=;\nname;x;y\na;1.5;2\nb;-3;4000.25\n", clean},
		{"margins", ",,,,\n,name,x,y,\n,a,1.5,2,\n,b,-3,4000.25,\n", clean},
		{"delimiter ending rows", "name,x,y\na,1.5,2,\nb,-3,4000.25,\n", clean},
		{"delimiter ending header", "name,x,y,\na,1.5,2\nb,-3,4000.25\n", clean},
		{"R's write.csv", `"","x","y"` + "\n" + `"a",1.5,2` + "\n" + `"b",-3,4000.25`, clean},
		{"R's write.table", `"x" "y"` + "\n" + `"a" 1.5 2` + "\n" + `"b" -3 4000.25`, clean},
		{"UTF-16", "\xff\xfex\x00\n\x001\x00\n\x002\x00", "x / 1 / 2"},
		{"Windows-1252", "name,gr\xf6\xdfe\nZo\xeb,1\nRen\xe9,2\n", "größe / Zoë: 1 / René: 2"},
		{"quotes within", "id,x\n\"a, \"\"b\"\"\nc\",1\n5\" disk,2\n\"Big\" Joe,3\n", "x / a, \"b\"\nc: 1 / 5\" disk: 2 / \"Big\" Joe: 3"},
		{"missing", "x,y,z\nNA,n/a,none\n#N/A,?,NA\n1,,none\n-,2,NaN\n", "x y z / NaN NaN NaN / NaN NaN NaN / 1 NaN NaN / NaN 2 NaN"},
		{"none is a category", "x,z\n1,none\n2,NA\n3,full\n4,none\n", "x z / 1 'none' / 2 '' / 3 'full' / 4 'none'"},
		{"empty row among plain numbers", "x,y\n1,2\n,\n3,4\n,\n\n", "x y / 1 2 / NaN NaN / 3 4"},
		{"ids that start with a hash", "id,x\n#1,5\n#2,6\n# a remark\n#3,7\n", "x / #1: 5 / #2: 6 / #3: 7"},
		{"row commented out", "x,y\n1,2\n#3,4\n5,6\n", "x y / 1 2 / 5 6"},
	})
}

func TestHeadersAndIDs(t *testing.T) {
	tabletest.Check(t, table.Options{}, []tabletest.Example{
		{"plain numbers", "1,2\n2,4\n3,8\n", "_ _ / 1 2 / 2 4 / 3 8"},
		{"counting first row", "1,2,3\n0.1,0.1,0.1\n3,2,1\n", "_ _ _ / 1 2 3 / 0.1 0.1 0.1 / 3 2 1"},
		{"missing first cell", ",1,2\n3,4,5\n6,7,8\n", "_ _ _ / NaN 1 2 / 3 4 5 / 6 7 8"},
		{"missing first row", "NA,NA\n3,4\n", "_ _ / NaN NaN / 3 4"},
		{"one row", "1,2,3", "_ _ _ / 1 2 3"},
		{"one column", "0\n10\n13\n", "_ / 0 / 10 / 13"},
		{"one named column", "id\n0\n10\n", "id / 0 / 10"},
		{"one column under a title", "Heights\n\nx\n1\n2\n", "x / 1 / 2"},
		{"one column with a mistyped first value", "x\nabout 4\n1\n2\n", `!row 2, column 1 ("x"): "about 4" is not a number`},
		{"one column with an error for its first value", "x\n#DIV/0!\n1\n2\n", "!row 2, column 1"},
		{"one numbered column under a title", "Scores\n\nPC1\n1\n2\n", "PC1 / 1 / 2"},
		{"one column of decimal commas", "x\n1,5\n2\n3,25\n", "x / 1.5 / 2 / 3.25"},
		{"decimal commas under a quoted comma", "\"price, net\"\n44,95\n3,5\n", "price, net / 44.95 / 3.5"},
		{"decimal commas under a bracketed comma", "price (€, net)\n44,95\n3,5\n", "price (€, net) / 44.95 / 3.5"},
		{"decimal commas under a comma", "Prices\nprice, net\n44,95\n3,5\n", `!"44,95" could be one number with a decimal comma, or two`},
		{"decimal commas under nothing", "44,95\n3,05\n", "!--decimal comma or --delimiter comma"},
		{"two columns of whole numbers", "age,mass\n44,95\n3,15\n", "age mass / 44 95 / 3 15"},
		{"two columns with blanks", "age, mass\n44, 95\n3, 15\n", "age mass / 44 95 / 3 15"},
		{"whole numbers and codes", "age,zip\n44,01005\n3,10115\n", "age zip / 44 '01005' / 3 '10115'"},
		{"title over plain numbers", "Results\n1,2.5\n1,4\n", "_ _ / 1 2.5 / 1 4"},
		{"ids and no header", "a,1,2\nb,3,4\n", "_ _ / a: 1 2 / b: 3 4"},
		{"classes and no header", "1,2,a\n3,4,b\n", "_ _ _ / 1 2 'a' / 3 4 'b'"},
		{"numeric ids", "CustomerID,x\n17,1\n4,2\n", "x / 17: 1 / 4: 2"},
		{"ids as pandas writes them beside gaps", "CustomerID,x\n12347.0,1\n12348.0,2\n", "x / 12347.0: 1 / 12348.0: 2"},
		{"ids last", "x,car name\n1,a\n2,b\n", "x / a: 1 / b: 2"},
		{"no id in a word's end", "acid,x\n17,1\n4,2\n", "acid x / 17 1 / 4 2"},
		{"codes", "zip,x,code\n01005,045,0007\n10115,270,0007\n", "x code / 01005: 45 '0007' / 10115: 270 '0007'"},
		{"pandas' index", ",x\n0,5\n1,6\n", "x / 0: 5 / 1: 6"},
		{"pandas' index and count", ",0,1\n0,5,6\n1,7,8\n", "0 1 / 0: 5 6 / 1: 7 8"},
		{"pandas' count", "0,1,2,3\n" + strings.Repeat("0.0,1.5,2.0,1e-05\n", 4), "0 1 2 3" + strings.Repeat(" / 0 1.5 2 1e-05", 4)},
		{"a count among whole numbers", "0,1,2,3\n" + strings.Repeat("0,1.5,2,3\n", 4), "_ _ _ _ / 0 1 2 3" + strings.Repeat(" / 0 1.5 2 3", 4)},
		{"R's numbers for names", "\"1\",\"2\"\n0,7\n7,0\n", "1 2 / 0 7 / 7 0"},
		{"R's numbers over row names", `"","0","2"` + "\n" + `"18",NA,NA` + "\n" + `"16",41,45`, "0 2 / 18: NaN NaN / 16: 41 45"},
		{"R's numbers over fractional row names", `"";"7,5";"2"` + "\n" + `"9,5";0;1,5` + "\n" + `"9,4";3;4`, "7,5 2 / 9,5: 0 1.5 / 9,4: 3 4"},
		{"R's numbers, one short", `"5" "2"` + "\n" + `"a" 0 1` + "\n" + `"b" 3 4`, "5 2 / a: 0 1 / b: 3 4"},
		{"quoted throughout", `"1","2"` + "\n" + `"3",NA` + "\n" + `"5","6"`, "_ _ / 1 2 / 3 NaN / 5 6"},
		{"quoted for the commas", `"1,200.5","2,000.5"` + "\n3,4\n5,6\n", "_ _ / 1200.5 2000.5 / 3 4 / 5 6"},
		{"numbers beside an empty corner", ",0,2,4\n18,5,6,7\n16,8,9,9\n", "0 2 4 / 18: 5 6 7 / 16: 8 9 9"},
		{"a gap above measurements", ",0,2,4\n1.8,5,6,7\n1.6,8,9,9\n", "_ _ _ _ / NaN 0 2 4 / 1.8 5 6 7 / 1.6 8 9 9"},
		{"pandas' pivot", "Diet,0,2,4\n" + strings.Repeat("a,4.0,5.5,6.0\n", 4), "Diet 0 2 4" + strings.Repeat(" / 'a' 4 5.5 6", 4)},
		{"pandas' pivot by number", "Chick,0,2,4\n7,4.0,5.0,6.0\n3,4.0,5.0,7.0\n9,4.0,,\n1,3.0,,\n", "0 2 4 / 7: 4 5 6 / 3: 4 5 7 / 9: 4 NaN NaN / 1: 3 NaN NaN"},
		{"a pivot or a stray word", "# c\nChick,0,2,4\n1,4,5,6\n2,4,5,7\n", "!if the row names the columns, say --header yes"},
		{"pandas' levels", ",w,w\n,mean,max\nChick,,\n1,4.5,6\n2,5,7\n", "w_mean w_max / 1: 4.5 6 / 2: 5 7"},
		{"pandas' levels of numbers", ",w,w\nTime,0,2\nplant,,\na,4.5,6\nb,5,7\n", "w_0 w_2 / a: 4.5 6 / b: 5 7"},
		{"pandas' levels and two indexes", ",,w,t\n,,min,max\nbed,plant,,\nu,a,4,6\nu,b,5,7\n", "bed w_min t_max / a: 'u' 4 6 / b: 'u' 5 7"},
		{"a second item without values", ",x,y\na,1,2\nb,,\nc,3,4\n", "x y / a: 1 2 / b: NaN NaN / c: 3 4"},
		{"R's row numbers", "x y\n1 5 6\n2 7 8\n", "x y / 1: 5 6 / 2: 7 8"},
		{"R's single column", "\"x\"\n\"a\" 5\n\"b\" 7\n", "x / a: 5 / b: 7"},
		{"years", "Land,2001,2002\na,1,2\nb,3,4\n", "2001 2002 / a: 1 2 / b: 3 4"},
		{"wavelengths", "sample,400.5,401\na,1,2\nb,3,4\n", "400.5 401 / a: 1 2 / b: 3 4"},
		{"square with names", "\ta\tb\na\t0\t1\nb\t1\t0\n", "a b / a: 0 1 / b: 1 0"},
		{"square with numbers for names", ",1,2\n1,0,7\n2,7,0\n", "1 2 / 1: 0 7 / 2: 7 0"},
		{"square without names", "0 1 2\n1 0 3\n2 3 0\n", "_ _ _ / 0 1 2 / 1 0 3 / 2 3 0"},
		{"tree", "left,right,height,size\n0,1,0.5,2\n2,3,1,3\n", "left right height size / 0 1 0.5 2 / 2 3 1 3"},
		{"all text", "colour,size\nred,S\nred,L\n", "colour size / 'red' 'S' / 'red' 'L'"},
	})
}

func TestRefusedText(t *testing.T) {
	tabletest.Check(t, table.Options{}, []tabletest.Example{
		{"empty", "", "!the file is empty"},
		{"blank", "\n \r\n# nothing\n", "!the file is empty"},
		{"header alone", "x,y\n", "!only a header (read as 0 rows × 2 columns)"},
		{"short row", "x,y\n1,2\n\n3\n4,5\n", "!row 4 has 1 cell, but the table has 2 columns (read so far: 1 row × 2 columns)"},
		{"long row", "1,2\n3,4,5\n6,7\n", "!row 2 has 3 cells"},
		{"short first row", "1,2\n3,4,5\n6,7,8\n", "!row 1 has 2 cells"},
		{"short first row with an id", "a,1\nb,2,3\nc,4,5\n", "!row 1 has 2 cells"},
		{"a first item of words", "id,x,y\na,ND,ND\nb,2,3\nc,4,5\n", `!row 2, column 2 ("x")`},
		{"short header", "x,y\n1.5,2,3\n4,5,6\n", "!the header in row 1 has 2 names, but the rows below it have 3 cells"},
		{"long header", "x,y,z\n1,2\n4,5\n", "!the header in row 1 has 3 names"},
		{"stray word", "# c\nx,y\n1,2\n3,oops\n5,6\n", `!row 4, column 2 ("y"): "oops" is not a number`},
		{"stray word in the first row", "1,oops\n3,4\n5,6\n", `!row 1, column 2: "oops" is not a number`},
		{"stray word in the first column", "x,y\n1,2\noops,4\n5,6\n", `!row 3, column 1 ("x")`},
		{"infinite", "x,y\n1,2\n3,-Inf\n", `!row 3, column 2 ("y"): the value is infinite`},
		{"out of range", "1e999,2\n3,4\n", "!row 1, column 1: the value is infinite"},
		{"thousands or decimals", "x\ty\n1,234\t2\n5\t6\n", "!--decimal"},
		{"binary", "ab\x00\x01\x02\n", "!not text"},
	})
}

func TestOverrides(t *testing.T) {
	for _, c := range []struct {
		options       table.Options
		content, want string
	}{
		{table.Options{Header: "yes"}, "1,2\n3,4\n", "1 2 / 3 4"},
		{table.Options{Header: "no"}, "a,b\nc,d\nc,e\n", "_ _ / 'a' 'b' / 'c' 'd' / 'c' 'e'"},
		{table.Options{Header: "maybe"}, "1\n", "!--header must be"},
		{table.Options{Delimiter: ":"}, "1:2\n3:4\n", "_ _ / 1 2 / 3 4"},
		{table.Options{Delimiter: "tab", Decimal: ","}, "1,234\n3,5\n", "_ / 1.234 / 3.5"},
		{table.Options{Decimal: "comma"}, "price, net\n44,95\n3,05\n", "price, net / 44.95 / 3.05"},
		{table.Options{Delimiter: "comma"}, "hour, minute\n14,55\n3,05\n", "hour minute / 14 55 / 3 5"},
		{table.Options{Delimiter: "ab"}, "1\n", "!--delimiter must be"},
		{table.Options{Skip: 1}, "7,8\nx,y\n1,2\n3,oops\n4,5\n", "!row 4, column 2"},
		{table.Options{ID: "2"}, "5,1\n6,2\n", "_ / 1: 5 / 2: 6"},
		{table.Options{ID: "none"}, "id,x\n1,5\n2,6\n", "id x / 1 5 / 2 6"},
		{table.Options{ID: "key"}, "x,y\n1,5\n", `!no column "key"`},
		{table.Options{Text: []string{"chr"}}, "x,chr\n1,1\n2,X\n3,2\n", "x chr / 1 '1' / 2 'X' / 3 '2'"},
		{table.Options{Missing: []string{"-999", "n.d."}}, "x,y\n1,-999\nn.d.,2\n", "x y / 1 NaN / NaN 2"},
		{table.Options{Transpose: true}, "gene,about,s1,s2\ng1,u,1,2\ng2,u,3,4\n", "g1 g2 / s1: 1 3 / s2: 2 4"},
		{table.Options{Used: []string{"x"}}, "x,chr\n0001,1\n0002,X\n0003,2\n", "x chr / 1 '1' / 2 'X' / 3 '2'"},
		{table.Options{Transpose: true}, "gene,s1,s2\nclass,ALL,AML\ng1,1,2\ng2,3,4\n", "g1 g2 class / s1: 1 3 'ALL' / s2: 2 4 'AML'"},
		{table.Options{Transpose: true}, "1,2,3\n4,5,6\n", "_ _ / 1 4 / 2 5 / 3 6"},
		{table.Options{Transpose: true, Labels: true}, "1,1,2\n1,?,2\n", "_ _ / '1' '1' / '1' '' / '2' '2'"},
		{table.Options{Vector: true}, "1.5, 2, 3\n", "_ / 1.5 / 2 / 3"},
		{table.Options{Vector: true}, "0 1\n1 0\n", "_ _ / 0 1 / 1 0"},
	} {
		tabletest.Check(t, c.options, []tabletest.Example{{c.content, c.content, c.want}})
	}
}

func TestLabels(t *testing.T) {
	tabletest.Check(t, table.Options{Labels: true}, []tabletest.Example{
		{"numbers", "1\n1\n-5\n", "_ / '1' / '1' / '-5'"},
		{"words", "a\nb\nb\n", "_ / 'a' / 'b' / 'b'"},
		{"words among numbers", "noise\n1\n1\nnoise\n2\n", "_ / 'noise' / '1' / '1' / 'noise' / '2'"},
		{"words with blanks", "T cell\nB cell\nT cell\n", "_ / 'T cell' / 'B cell' / 'T cell'"},
		{"numbered words", "type 1\ntype 2\ntype 1\n", "_ / 'type 1' / 'type 2' / 'type 1'"},
		{"named numbers", "x\n1\n2\n", "x / '1' / '2'"},
		{"named words", "cell_type\na\nb\n", "cell_type / 'a' / 'b'"},
		{"one line", "a a b ?\n", "_ / 'a' / 'a' / 'b' / ''"},
		{"our own", "id,cluster,confidence\n1,2,0.5\n2,,\n", "cluster confidence / 1: '2' '0.5' / 2: '' ''"},
		{"ids and words", "s1,a\ns2,b\ns3,a\n", "_ / s1: 'a' / s2: 'b' / s3: 'a'"},
		{"clusterings", "1,?\n2,1\n3,2\n,2\n", "_ _ / '1' '' / '2' '1' / '3' '2' / '' '2'"},
		{"named clusterings", "one,two\n1,x\n,\n2,y\n", "one two / '1' 'x' / '' '' / '2' 'y'"},
		{"clusterings of words", "a,x\na,y\nb,y\n", "_ _ / 'a' 'x' / 'a' 'y' / 'b' 'y'"},
	})
}

func TestDecimalCommasBesideMuchText(t *testing.T) {
	for _, delimiter := range []string{";", "\t", "|", " "} {
		text := "id_a_b_c_x\n"
		want := "a b c x"
		for _, id := range "ghijklmnopqrstuvwxyz" {
			text += string(id) + "_p_q_r_1,5\n"
			want += " / " + string(id) + ": 'p' 'q' 'r' 1.5"
		}
		tabletest.Check(t, table.Options{}, []tabletest.Example{{delimited.DelimiterName(delimiter[0]), strings.ReplaceAll(text, "_", delimiter), want}})
	}
	tabletest.Check(t, table.Options{}, []tabletest.Example{
		{"semicolons in a cell", "id,x\na;1,5\nb;2,6\n", "x / a;1: 5 / b;2: 6"},
		{"numbered names", "sample id,x\nno 1,5\nno 2,6\n", "x / no 1: 5 / no 2: 6"},
	})
}

func TestVectorsThatCannotBeSpread(t *testing.T) {
	tabletest.Check(t, table.Options{}, []tabletest.Example{
		{"missing", "x,v\n1,[" + strings.Repeat("1 ", 10_000) + "]\n" + strings.Repeat("2,\n", 5000), "!nearly all vectors are missing"},
		{"short", "x,v\n" + strings.Repeat("1,[1 2 3]\n", 9000) + "1,[1 2]\n", `!item 9001, column 2 ("v")`},
	})
}

func TestRemarksUnderATable(t *testing.T) {
	const opened, clean = "name,x,y\nAl Bo,1,2\nb,3,4\n", "x y / Al Bo: 1 2 / b: 3 4"
	tabletest.Check(t, table.Options{}, []tabletest.Example{
		{"source", opened + "Source: the census\nEnd", clean},
		{"set off", opened + "\nConfidential\n", clean},
		{"padded", opened + ",,\nEstimates,,\n\"Note: some, but not all\",,\n", clean},
		{"dated", opened + "It was saved on March 3, 2024\n", clean},
		{"under totals", opened + "Total,4,6\n\nNote: a, b, c, d\n", clean},
		{"under plain numbers", "1 2\n3 4\n\nmade by hand\n", "_ _ / 1 2 / 3 4"},
		{"under one column", "x\n1\n2\nSource: a\n", "x / 1 / 2"},
		{"an item without values", opened + "Cy de Vries,,\n", clean + " / Cy de Vries: NaN NaN"},
		{"an item with missing values", opened + "\nc: d,NA,NA\n", clean + " / c: d: NaN NaN"},
		{"a cell of two lines", "x,t\n1,a\n2,\"b\n\nNote: c\"\n", "x t / 1 'a' / 2 'b\n\nNote: c'"},
		{"cut short in the id", opened + "Cy D", `!row 4 has 1 cell, but the table has 3 columns; if "Cy D" is a remark`},
		{"cut short after a number", opened + "\nc,5", "!row 5 has 2 cells"},
		{"between rows", opened + "Source: a\nc,5,6\n", "!row 4 has 1 cell"},
	})
}

func TestWhatIsPassedOverOrRepeatedIsNoted(t *testing.T) {
	var long strings.Builder
	for row := 0; long.Len() < scan.BlockBytes-20; row++ {
		fmt.Fprintf(&long, "r%d,%d\n", row, row)
	}
	rows := strings.Count(long.String(), "\n")
	opened := must.Get(table.Open([]string{tabletest.Folder(t, "1.csv", "id,x\nr7,1\nr8,2\n", "2.csv", "id,x\n"+long.String()+"\nThese\nremarks\nlie\nacross\ntwo\nblocks\n")}, table.Options{}))
	defer opened.Close()
	want := []string{
		fmt.Sprintf("passed over the remarks under the table, from row %d on", rows+3),
		`ids repeat, such as "r7": 2 rows with the id of an earlier one, each kept as an item of its own`,
	}
	if all, err := table.ReadAll(opened); err != nil || all.Rows != rows+2 || !slices.Equal(opened.Notes()[1:], want) {
		t.Errorf("%d of %d rows, %v, with the notes %q", all.Rows, rows+2, err, opened.Notes())
	}
}

func TestDoubtfulColumnsAreNoted(t *testing.T) {
	for text, want := range map[string]string{
		"x,mass\n1,2.5 kg\n2,\n3,4 kg\n":    `column 2 ("mass") has a unit in every cell`,
		"price,net\n44,95\n3,5\n":           `took "44,95" for two numbers`,
		"x;y\n1;2\n# a; b\n#3;4\n5;6\n":     "passed over 1 row commented out with #",
		"x,day\n1,3 May 2020\n2,4 May 2020": "",
	} {
		opened := must.Get(table.Open([]string{"-"}, table.Options{Stdin: strings.NewReader(text)}))
		must.Get(table.ReadAll(opened))
		if notes := strings.Join(opened.Notes()[1:], ""); !strings.HasPrefix(notes, want) || want == "" && notes != "" {
			t.Errorf("%q has the notes %q, want %q", text, notes, want)
		}
	}
}

func TestAnIDMayStartAsACommentDoesAnywhereInTheFile(t *testing.T) {
	for _, id := range []string{"#1 Dad mug", "#", "#hashtag", "```"} {
		for _, place := range []int{0, 8999, 9999} {
			text := []byte("product,x,y\n")
			for row := range 10_000 {
				if row == place {
					text = fmt.Appendf(text, "%s,1.5,2\n", id)
				} else {
					text = fmt.Appendf(text, "a product with the number %d,3,4.5\n", row)
				}
			}
			if _, all := tabletest.MustRead(t, table.Options{Stdin: strings.NewReader(string(text))}, "-"); all.Rows != 10_000 || all.IDs[place] != id {
				t.Errorf("%q in row %d: read %d rows", id, place+1, all.Rows)
			}
		}
	}
}

func TestIDsAreFoundWhenTheColumnsAreReversed(t *testing.T) {
	for _, c := range []struct{ name, format string }{{"plant", "P%d"}, {"", "%d"}, {"", "r%d"}, {"CustomerID", "123%d.0"}, {"user_id", "7%d"}} {
		text := "y,kind,x,bed," + c.name + "\n"
		for row := range 10 {
			text += fmt.Sprintf("%d,k%d,%d.5,b%d,"+c.format+"\n", row*row, row%2, row, row%3, row)
		}
		schema, all := tabletest.MustRead(t, table.Options{Stdin: strings.NewReader(text)}, "-")
		if schema.IDPosition != 5 || all.IDs[9] != fmt.Sprintf(c.format, 9) {
			t.Errorf("%+v: the ids are %q", c, all.IDs)
		}
		if schema, _ := tabletest.MustRead(t, table.Options{Stdin: strings.NewReader(text), Needed: []string{"5"}}, "-"); schema.IDPosition != 0 {
			t.Errorf("%+v: a column that a job needs became the ids", c)
		}
	}
}

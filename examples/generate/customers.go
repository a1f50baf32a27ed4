package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/xuri/excelize/v2"
)

// segment holds the typical values of one kind of customer.
type segment struct {
	age, orders, basket, discounted float64
	leaving                         float64 // the chance that one has cancelled
}

var segments = []segment{
	{age: 41, orders: 30, basket: 45, discounted: 15, leaving: 0.05},
	{age: 26, orders: 9, basket: 22, discounted: 70, leaving: 0.45},
	{age: 58, orders: 5, basket: 190, discounted: 10, leaving: 0.1},
}

// writeCustomers writes a sheet as people keep one: with ids, words, and a few empty cells.
func writeCustomers(path string) error {
	random, book := rand.New(rand.NewPCG(1, 2)), excelize.NewFile()
	around := func(typical, spread float64) float64 { return max(0, typical+spread*random.NormFloat64()) }
	rows := [][]any{{"Customer", "Region", "Age", "Orders", "Basket", "Discounted", "Cancelled"}}
	for i := range 400 {
		s := segments[[]int{0, 0, 0, 1, 1, 2}[random.IntN(6)]]
		row := []any{
			fmt.Sprintf("C%04d", i+1), []string{"North", "East", "South", "West"}[random.IntN(4)],
			max(18, math.Round(around(s.age, 5))), math.Ceil(around(s.orders, s.orders/5)),
			math.Round(100*around(s.basket, s.basket/5)) / 100, math.Round(around(s.discounted, 6)), "no",
		}
		if random.Float64() < s.leaving {
			row[6] = "yes"
		}
		if random.IntN(30) == 0 {
			row[2] = nil
		}
		rows = append(rows, row)
	}
	for i, row := range rows {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			return err
		}
	}
	return book.SaveAs(path)
}

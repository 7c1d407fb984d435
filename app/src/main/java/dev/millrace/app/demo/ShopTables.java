package dev.millrace.app.demo;

import dev.millrace.api.Table;
import dev.millrace.api.TableSession;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Encoding;
import dev.millrace.change.TableSchema;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** The shop's four tables, and the businesses and goods with which it opens. */
final class ShopTables {
    static final TableSchema CUSTOMERS = table(
            "customers",
            1,
            number("ID", 6, 0),
            text("NAME", 40),
            text("CITY", 20),
            number("BALANCE", 12, 2),
            date("SINCE"),
            new Column("NOTES", ColumnType.MEMO, Encoding.EXACT_TEXT, 0, 0, false, false, "M"));
    static final TableSchema PRODUCTS =
            table("products", 1, text("SKU", 8), text("NAME", 40), number("PRICE", 8, 2), number("STOCK", 7, 0));
    static final TableSchema ORDERS = table(
            "orders",
            1,
            number("ORDER_NO", 9, 0),
            number("CUSTOMER", 6, 0),
            date("ORDERED"),
            number("TOTAL", 10, 2),
            text("STATUS", 8));
    static final TableSchema ORDER_LINES = table(
            "order_lines",
            2,
            number("ORDER_NO", 9, 0),
            number("LINE", 2, 0),
            text("SKU", 8),
            number("QUANTITY", 4, 0),
            number("PRICE", 8, 2));
    static final List<TableSchema> ALL = List.of(CUSTOMERS, PRODUCTS, ORDERS, ORDER_LINES);

    private static final List<String> PLACES = List.of(
            "Harbour",
            "Old Bridge",
            "Market Square",
            "Riverside",
            "Hilltop",
            "Station",
            "Lantern",
            "Orchard",
            "Canal",
            "North Gate");
    private static final List<String> TRADES =
            List.of("Bakery", "Café", "Crêperie", "Pizzeria", "Canteen", "Pâtisserie", "Noodle Bar", "Grocery");
    private static final List<String> CITIES =
            List.of("Lyon", "Zürich", "Malmö", "Porto", "Leeds", "Gent", "Málaga", "Köln", "Torino");
    private static final List<String> GRAINS =
            List.of("Wheat", "Rye", "Spelt", "Oat", "Barley", "Buckwheat", "Maize", "Millet");
    private static final List<String> GOODS =
            List.of("flour, 5 kg", "flour, 25 kg", "wholemeal, 10 kg", "flakes, 3 kg", "bran, 2 kg");

    static final int CUSTOMER_COUNT = PLACES.size() * TRADES.size();
    static final int PRODUCT_COUNT = GRAINS.size() * GOODS.size();

    private ShopTables() {}

    static String sku(int product) {
        return "MR-" + (100 + product);
    }

    static void fill(TableSession session, Random random) {
        session.begin();
        Table customers = session.open(CUSTOMERS.name());
        for (int i = 0; i < CUSTOMER_COUNT; i++) {
            customers.append(Map.of(
                    "ID",
                    i + 1L,
                    "NAME",
                    PLACES.get(i % PLACES.size()) + " " + TRADES.get(i / PLACES.size()),
                    "CITY",
                    CITIES.get(random.nextInt(CITIES.size())),
                    "BALANCE",
                    BigDecimal.ZERO,
                    "SINCE",
                    LocalDate.now(ZoneId.systemDefault()).minusDays(random.nextInt(4000))));
        }
        Table products = session.open(PRODUCTS.name());
        for (int i = 0; i < PRODUCT_COUNT; i++) {
            products.append(Map.of(
                    "SKU",
                    sku(i),
                    "NAME",
                    GRAINS.get(i / GOODS.size()) + " " + GOODS.get(i % GOODS.size()),
                    "PRICE",
                    BigDecimal.valueOf(random.nextInt(350, 4200), 2),
                    "STOCK",
                    (long) random.nextInt(200, 900)));
        }
        session.commit();
    }

    private static TableSchema table(String name, int keyColumns, Column... columns) {
        return new TableSchema(
                name, List.of(columns), IntStream.range(0, keyColumns).boxed().toList(), "windows-1252", Map.of());
    }

    private static Column text(String name, int length) {
        return new Column(name, ColumnType.TEXT, Encoding.PADDED_TEXT, length, 0, false, false, "C");
    }

    private static Column number(String name, int length, int scale) {
        return new Column(name, ColumnType.DECIMAL, Encoding.DIGITS, length, scale, false, false, "N");
    }

    private static Column date(String name) {
        return new Column(name, ColumnType.DATE, Encoding.DATE_DIGITS, 8, 0, false, false, "D");
    }
}

package dev.millrace.app.window.support;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormatsTest {
    @ParameterizedTest
    @CsvSource({
        "postgresql://ann:s@cret@db:5432/shop,postgresql://ann:•••@db:5432/shop",
        "jdbc:mariadb://db/shop?Password=x&ssl=1,jdbc:mariadb://db/shop?Password=•••&ssl=1",
        "postgresql://ann@db:5432/shop,postgresql://ann@db:5432/shop"
    })
    void anAddressNeverShowsAPassword(String address, String shown) {
        assertThat(Formats.address(address)).isEqualTo(shown);
    }
}

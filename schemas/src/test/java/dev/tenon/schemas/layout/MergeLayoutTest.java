package dev.tenon.schemas.layout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Merge;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.IntType;
import org.junit.jupiter.api.Test;

class MergeLayoutTest {
  @Test
  void anInputWithoutTheKeyIsNamed() {
    assertThatThrownBy(() -> merge(table("one.csv", "k", "v"), table("two.csv", "z")))
        .isInstanceOf(UserException.class)
        .hasMessageStartingWith("cannot merge on \"k\": two.csv has no such column");
  }

  @Test
  void keysOfTypesThatDoNotMixNameBothInputs() {
    TableSchema dates = TableSchema.of("dates.parquet", List.of(Column.of("k", new DateType())));

    assertThatThrownBy(() -> merge(table("one.parquet", "k"), dates))
        .hasMessageContainingAll("(INT) in one.parquet", "(DATE) in dates.parquet");
  }

  @Test
  void aSuffixedNameThatClashesAgainIsRefused() {
    assertThatThrownBy(() -> merge(table("a", "k", "v"), table("b", "k", "v", "v_a")))
        .hasMessageContaining("two columns named \"v_a\", from a and from b");
  }

  @Test
  void theKeyIsSpeltAsInTheFirstInputAndHidesNoOtherColumn() {
    assertThat(merge(table("a", "v", "K"), table("b", "k", "K")).names())
        .containsExactly("K", "v", "K_b");
  }

  private static TableSchema merge(TableSchema... inputs) {
    return MergeLayout.of(
            "m",
            Arrays.stream(inputs).map(TableSchema::label).toList(),
            List.of(inputs),
            Merge.on("k"))
        .schema();
  }

  private static TableSchema table(String label, String... names) {
    return TableSchema.of(
        label, Arrays.stream(names).map(name -> Column.of(name, new IntType())).toList());
  }
}

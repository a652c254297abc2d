import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.analysis.synonym.SolrSynonymParser;
import org.apache.lucene.util.CharsRef;

/** Prints each rule that Lucene reads in a synonym file, as input, tab, output. */
public class SynonymRules {
  public static void main(String[] arguments) throws Exception {
    var parser = new SolrSynonymParser(true, true, new WhitespaceAnalyzer()) {
      @Override
      public void add(CharsRef input, CharsRef output, boolean keepsInput) {
        System.out.println((input + "\t" + output).replace('\0', ' '));
        super.add(input, output, keepsInput);
      }
    };
    parser.parse(Files.newBufferedReader(Path.of(arguments[0])));
    parser.build();
  }
}

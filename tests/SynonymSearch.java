import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Sort;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.QueryBuilder;

/**
 * Indexes documents.txt, and prints a line of tab-separated hits for each line of queries.txt.
 *
 * <p>The arguments are the directory of those files, then the query analyzer's tokenizer and
 * filters, each as "name key=value ...".
 */
public class SynonymSearch {
  public static void main(String[] arguments) throws Exception {
    var directory = Path.of(arguments[0]);
    var analyzer = CustomAnalyzer.builder(directory).withTokenizer(arguments[1]);
    for (var filter : Arrays.copyOfRange(arguments, 2, arguments.length)) {
      var parts = filter.split("[ =]");
      Map<String, String> parameters = new HashMap<>();
      for (int i = 1; i < parts.length; i += 2) {
        parameters.put(parts[i], parts[i + 1]);
      }
      analyzer.addTokenFilter(parts[0], parameters);
    }
    var queryBuilder = new QueryBuilder(analyzer.build());
    queryBuilder.setAutoGenerateMultiTermSynonymsPhraseQuery(true);

    var documents = Files.readAllLines(directory.resolve("documents.txt"));
    var index = new ByteBuffersDirectory();
    try (var writer = new IndexWriter(index, new IndexWriterConfig(new StandardAnalyzer()))) {
      for (var document : documents) {
        writer.addDocument(List.of(new TextField("text", document, Field.Store.NO)));
      }
    }

    var searcher = new IndexSearcher(DirectoryReader.open(index));
    for (var line : Files.readAllLines(directory.resolve("queries.txt"))) {
      var query = queryBuilder.createBooleanQuery("text", line);
      var hits = searcher.search(query, documents.size(), Sort.INDEXORDER).scoreDocs;
      var texts = Arrays.stream(hits).map(hit -> documents.get(hit.doc));
      System.out.println(texts.collect(Collectors.joining("\t")));
    }
  }
}

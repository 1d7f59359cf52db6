package dev.lungo.examples.engine;

import dev.lungo.Lungo;
import dev.lungo.Model;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Vectors find a few candidates cheaply, and a reranker reads each of them beside the query. */
public final class Retrieval {
    private static final int CANDIDATES = 3;
    private static final List<String> DOCUMENTS = List.of(
            "Sourdough needs flour, water, salt and time.",
            "The blue whale is the largest animal that has ever lived.",
            "The sky is blue because air scatters short wavelengths of sunlight more than long ones.",
            "On a clear night you can see thousands of stars in the sky.",
            "A garbage collector frees the objects that a program can no longer reach.");

    private Retrieval() {}

    public static void main(String[] arguments) {
        String query = arguments.length > 0 ? arguments[0] : "Why is the sky blue?";
        try (Model embedder = Lungo.load("sentence-transformers/all-MiniLM-L6-v2");
                Model reranker = Lungo.load("cross-encoder/ms-marco-MiniLM-L6-v2")) {
            List<float[]> index = embedder.embed(DOCUMENTS).vectors();
            float[] wanted = embedder.embed(query);
            List<String> candidates = IntStream.range(0, index.size())
                    .boxed()
                    .sorted(Comparator.comparingDouble(i -> -cosine(index.get(i), wanted)))
                    .limit(CANDIDATES)
                    .map(DOCUMENTS::get)
                    .toList();
            reranker.rerank(query, candidates).order().forEach(i -> System.out.println(candidates.get(i)));
        }
    }

    /** This model's vectors have unit length. */
    private static double cosine(float[] a, float[] b) {
        return IntStream.range(0, a.length).mapToDouble(i -> a[i] * b[i]).sum();
    }
}

import com.adobe.epubcheck.tool.EpubChecker;

/** Runs epubcheck on several books, since Java takes longer to warm up than to check one. */
public class CheckBooks {
    public static void main(String[] books) {
        for (String book : books) {
            int status = new EpubChecker().run(new String[] {"--failonwarnings", "--quiet", book});
            System.out.println("status " + status);
        }
    }
}

"""The literature that the report's Methods section cites."""

from dataclasses import dataclass

_MOST_AUTHORS_NAMED = 2


@dataclass(frozen=True, order=True)
class Citation:
    authors: str
    """As "Surname, initials", with semicolons between them."""
    year: int
    title: str
    source: str

    @property
    def in_text(self) -> str:
        surnames = [author.split(",")[0] for author in self.authors.split("; ")]
        if len(surnames) > _MOST_AUTHORS_NAMED:
            return f"{surnames[0]} et al., {self.year}"
        return f"{' and '.join(surnames)}, {self.year}"

    @property
    def in_full(self) -> str:
        return f"{self.authors} ({self.year}). {self.title}. {self.source}."


BATISTA_2003 = Citation(
    "Batista, G. E. A. P. A.; Bazzan, A. L. C.; Monard, M. C.",
    2003,
    "Balancing training data for automated annotation of keywords: a case study",
    "Proceedings of the 2nd Brazilian Workshop on Bioinformatics, 10–18",
)
BATISTA_2004 = Citation(
    "Batista, G. E. A. P. A.; Prati, R. C.; Monard, M. C.",
    2004,
    "A study of the behavior of several methods for balancing machine learning training data",
    "ACM SIGKDD Explorations Newsletter, 6(1), 20–29",
)
BUCILA = Citation(
    "Bucilă, C.; Caruana, R.; Niculescu-Mizil, A.",
    2006,
    "Model compression",
    "Proceedings of the 12th ACM SIGKDD Conference on Knowledge Discovery and Data Mining, 535–541",
)
CHAWLA = Citation(
    "Chawla, N. V.; Bowyer, K. W.; Hall, L. O.; Kegelmeyer, W. P.",
    2002,
    "SMOTE: synthetic minority over-sampling technique",
    "Journal of Artificial Intelligence Research, 16, 321–357",
)
CHEN = Citation(
    "Chen, C.; Liaw, A.; Breiman, L.",
    2004,
    "Using random forest to learn imbalanced data",
    "Technical report, University of California, Berkeley",
)
DOUZAS = Citation(
    "Douzas, G.; Bação, F.; Last, F.",
    2018,
    "Improving imbalanced learning through a heuristic oversampling method based on k-means and SMOTE",
    "Information Sciences, 465, 1–20",
)
ELKAN = Citation(
    "Elkan, C.",
    2001,
    "The foundations of cost-sensitive learning",
    "Proceedings of the 17th International Joint Conference on Artificial Intelligence, 973–978",
)
HAN = Citation(
    "Han, H.; Wang, W.-Y.; Mao, B.-H.",
    2005,
    "Borderline-SMOTE: a new over-sampling method in imbalanced data sets learning",
    "International Conference on Intelligent Computing, 878–887",
)
HART = Citation(
    "Hart, P.",
    1968,
    "The condensed nearest neighbor rule",
    "IEEE Transactions on Information Theory, 14(3), 515–516",
)
HE = Citation(
    "He, H.; Bai, Y.; Garcia, E. A.; Li, S.",
    2008,
    "ADASYN: adaptive synthetic sampling approach for imbalanced learning",
    "IEEE International Joint Conference on Neural Networks, 1322–1328",
)
KUBAT = Citation(
    "Kubat, M.; Matwin, S.",
    1997,
    "Addressing the curse of imbalanced training sets: one-sided selection",
    "International Conference on Machine Learning, 179–186",
)
LAURIKKALA = Citation(
    "Laurikkala, J.",
    2001,
    "Improving identification of difficult small classes by balancing class distribution",
    "Conference on Artificial Intelligence in Medicine in Europe, 63–66",
)
LIN = Citation(
    "Lin, W.-C.; Tsai, C.-F.; Hu, Y.-H.; Jhang, J.-S.",
    2017,
    "Clustering-based undersampling in class-imbalanced data",
    "Information Sciences, 409–410, 17–26",
)
LIU = Citation(
    "Liu, X.-Y.; Wu, J.; Zhou, Z.-H.",
    2009,
    "Exploratory undersampling for class-imbalance learning",
    "IEEE Transactions on Systems, Man, and Cybernetics, Part B, 39(2), 539–550",
)
MENARDI = Citation(
    "Menardi, G.; Torelli, N.",
    2014,
    "Training and assessing classification rules with imbalanced data",
    "Data Mining and Knowledge Discovery, 28(1), 92–122",
)
NGUYEN = Citation(
    "Nguyen, H. M.; Cooper, E. W.; Kamei, K.",
    2009,
    "Borderline over-sampling for imbalanced data classification",
    "Fifth International Workshop on Computational Intelligence and Applications, 24–29",
)
PEDREGOSA = Citation(
    "Pedregosa, F.; Varoquaux, G.; Gramfort, A.; et al.",
    2011,
    "Scikit-learn: machine learning in Python",
    "Journal of Machine Learning Research, 12, 2825–2830",
)
PLATT = Citation(
    "Platt, J.",
    1999,
    "Probabilistic outputs for support vector machines and comparisons to regularized likelihood methods",
    "Advances in Large Margin Classifiers, MIT Press, 61–74",
)
SEIFFERT = Citation(
    "Seiffert, C.; Khoshgoftaar, T. M.; Van Hulse, J.; Napolitano, A.",
    2010,
    "RUSBoost: a hybrid approach to alleviating class imbalance",
    "IEEE Transactions on Systems, Man, and Cybernetics, Part A, 40(1), 185–197",
)
SMITH = Citation(
    "Smith, M. R.; Martinez, T.; Giraud-Carrier, C.",
    2014,
    "An instance level analysis of data complexity",
    "Machine Learning, 95(2), 225–256",
)
TOMEK_EDITING = Citation(
    "Tomek, I.",
    1976,
    "An experiment with the edited nearest-neighbor rule",
    "IEEE Transactions on Systems, Man, and Cybernetics, 6(6), 448–452",
)
TOMEK_LINKS = Citation(
    "Tomek, I.",
    1976,
    "Two modifications of CNN",
    "IEEE Transactions on Systems, Man, and Cybernetics, 6(11), 769–772",
)
WILSON_EDITING = Citation(
    "Wilson, D. L.",
    1972,
    "Asymptotic properties of nearest neighbor rules using edited data",
    "IEEE Transactions on Systems, Man, and Cybernetics, 2(3), 408–421",
)
WILSON_INTERVAL = Citation(
    "Wilson, E. B.",
    1927,
    "Probable inference, the law of succession, and statistical inference",
    "Journal of the American Statistical Association, 22(158), 209–212",
)
ZHANG = Citation(
    "Zhang, J.; Mani, I.",
    2003,
    "kNN approach to unbalanced data distributions: a case study involving information extraction",
    "ICML Workshop on Learning from Imbalanced Datasets",
)

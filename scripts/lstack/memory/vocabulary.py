"""What search knows about the English of developers."""

STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and any anything are aren as at be because
    been before being below between both but by can cannot could couldn d did didn do does doesn
    doing don dont down during each either else etc even ever every everything few for from had
    has hasn have haven having he hello her here hey hi him his how i if im in into is isn it its
    itself ive just let lets ll m may maybe me might more most much must my need needs never no
    nor not nothing now of off ok okay on once one only onto or other our out over own please pls
    quite rather re really s same shall she should shouldn so some something still such sure t
    than thank thanks that thats the their them then there these they thing things this those
    though through to too u under unless until up us ve very via want was wasn we well were weren
    what whats when where whether which while who whom whose why will with within without won
    would wouldn yeah yes yet you your
    """.split()
)

# Rare in a small store, yet found in any developer's prompt. They count, but for less.
EVERYDAY_WORDS = frozenset(
    """
    able access account action active actually add address admin allow already always amount another
    answer api app application area argument around array article ask attempt author available
    average avoid back backend bad bar base basic begin behavior behaviour better big bit blank
    block board body book bottom box branch break bring broken browser bug build business button buy
    call card care case cause change character check choose class clean clear click client close cmd
    code color colour column come command comment commit common company compare complete component
    config connect contain content context continue control convert copy correct cost count cover
    create cross css current custom customer data date day debug decide default define delete depend
    describe description design detail dev develop diff difference different directory display doc
    document done double draft drop early easy edit effect empty enable end enough entry environment
    error event everyone exact example exception exist expect explain export extra fail fast feature
    feel field file fill filter final find fine finish first fix flag float folder follow font form
    format forward free front full function general generate get give go good got great group guess
    guide half hand handle happen hard head header help helper hide high hold home hour html idea
    ignore image implement import improve include index info inside install instead int issue item
    job js json jsx keep key kind know kt label language large last late later leave left level lib
    library light like limit line link list little load local log logic long look loop lot low made
    main make manage many mark match max md mean meeting member menu message method middle min
    minute miss mode model module month morning move multiple name new next nice night note null
    number object offer old open option order output package page paper parameter part pass past
    path pay people person pick piece pkg place plan play point possible post prefer prepare pretty
    previous print problem process product program project property provide public pull push put py
    question quick range rate reach read ready real reason receive recent record reference release
    remove replace reply repo report request require response rest result return review right room
    row rs rule run save say screen script search second section see seem select send server service
    set setting setup share short show side sign simple since single site size skip slow small
    someone sort sound source space special split sql src stack standard start state status stay
    step stop store string style suggest summary support swift switch syntax system table take talk
    target task team tell ten test text think three time title today tomorrow tool top total
    traceback track try ts tsx turn two type understand unit update upon use used user using value
    variable version view wait walk warning watch way web week whole window word work world write
    wrong yaml year yesterday yml
    """.split()
)

# Spellings of one thing that no stemmer joins.
SAME_THING = """
    app=application auth=authentication config=configuration db=database dep=dependency
    dev=development dir=directory=folder doc=documentation env=environment img=image
    js=javascript k8s=kubernetes lib=library msg=message param=parameter perf=performance
    pkg=package postgres=postgresql=pg prod=production repo=repository tf=terraform
    txn=transaction var=variable color=colour behavior=behaviour
""".split()

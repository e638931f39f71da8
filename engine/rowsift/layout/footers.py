from rowsift.layout.rejections import NOT_A_RECORD as NOT_A_RECORD  # TRANSITION
